#pragma once

#include <support/check.hpp>
#include <support/paged_list.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

// What the tests of cursors and watermarks share. Rows are `{"id":…,"v":…}`, and `v` is in epoch seconds.
namespace check {

using pagewalk::newest_first;
using pagewalk::oldest_first;

inline pagewalk::instant at(std::int64_t seconds) {
    return pagewalk::instant() + std::chrono::seconds(seconds);
}

inline std::string http_date(pagewalk::instant time) {
    const std::string iso = time.to_string();
    const std::size_t month = std::stoul(iso.substr(5, 2)) - 1;
    return "Mon, " + iso.substr(8, 2) + ' ' +
           std::string("JanFebMarAprMayJunJulAugSepOctNovDec").substr(3 * month, 3) + ' ' + iso.substr(0, 4) +
           ' ' + iso.substr(11, 8) + " GMT";
}

inline auto dated() {
    return pagewalk::timestamp("/v", {.unit = pagewalk::time_unit::epoch_seconds});
}

/// What `api_of` gives as the `Date` of a reply that has none. `attempt` sets it.
inline std::optional<pagewalk::instant> server_time;

/// `http` must outlive what is made from the result.
template <class Transport>
pagewalk::api api_of(Transport& http) {
    return {[send = pagewalk::any_transport(std::ref(http))](const pagewalk::request& question,
                                                             pagewalk::response& answer) {
                send(question, answer);
                if (server_time && !answer.headers.find("Date"))
                    answer.headers.add("Date", http_date(*server_time));
            },
            {.base_url = base_url}};
}

/// A reply with the rows `"A@1 B@2"`, and then any other members.
inline pagewalk::response rows_reply(std::string_view rows, std::string_view members = {},
                                     pagewalk::headers lines = {}) {
    using pagewalk::detail::cat;
    std::string listed;
    for (const item& each : paged_list::parse(rows))
        listed += cat({listed.empty() ? "" : ",", R"({"id":")", each.key, R"(","v":)", each.version, "}"});
    return ok(cat({R"({"rows":[)", listed, "]", members.empty() ? "" : ",", members, "}"}), std::move(lines));
}

inline std::string query_of(const pagewalk::request& question) {
    return std::string(pagewalk::detail::url_parts(question.url).query.value_or(""));
}

/// All that one walk handed over.
struct outcome {
    std::string keys{};
    std::string trail{}; ///< The keys, and each checkpoint in its place: `A B [2] C [3]`.
    pagewalk::report report{};
    std::optional<pagewalk::checkpoint> saved{};
    std::optional<pagewalk::error> problem{};

    [[nodiscard]] bool has(const std::string& key) const {
        return contains(' ' + keys + ' ', ' ' + key + ' ');
    }
    [[nodiscard]] bool proven() const { return report.completeness == pagewalk::completeness::proven; }
    [[nodiscard]] bool unproven() const { return report.completeness == pagewalk::completeness::unproven; }

    /// The saved mark, with an instant as epoch seconds.
    [[nodiscard]] std::string mark() const {
        const std::string text = saved ? saved->mark().substr(0, saved->mark().find(';')) : "";
        const auto time = pagewalk::detail::try_instant(text);
        return time ? std::to_string((*time - pagewalk::instant()) / 1s) : text;
    }
};

/// Walks from `saved` when the clock reads `now`, until the end or an error.
inline outcome attempt(const pagewalk::http_source& source, std::optional<pagewalk::checkpoint> saved = {},
                       std::int64_t now = 1'000'000) {
    outcome seen{.saved = saved};
    server_time = at(now);
    const auto add = [](std::string& to, std::string_view word) {
        to += pagewalk::detail::cat({to.empty() ? "" : " ", word});
    };
    try {
        const auto walk = pagewalk::batches(
            source, std::move(saved), {.runtime = pagewalk::testing::virtual_clock(1, at(now)).runtime()});
        for (const auto& batch : walk) {
            for (const pagewalk::row& row : batch.upserts()) {
                add(seen.keys, row.key());
                add(seen.trail, row.key());
            }
            if (batch.checkpoint()) {
                seen.saved = batch.checkpoint();
                add(seen.trail, '[' + seen.mark() + ']');
            }
        }
        seen.report = walk.report();
    } catch (const pagewalk::error& problem) {
        seen.problem = problem;
    }
    server_time.reset();
    return seen;
}

/// As `attempt`, for a walk that must not fail.
inline outcome walk(const pagewalk::http_source& source, std::optional<pagewalk::checkpoint> saved = {},
                    std::int64_t now = 1'000'000) {
    outcome seen = attempt(source, std::move(saved), now);
    if (seen.problem)
        throw pagewalk::error(*seen.problem);
    return seen;
}

inline void fails(const outcome& seen, error_kind kind, std::string_view words = {}) {
    INFO("handed over: ", seen.trail);
    REQUIRE(seen.problem.has_value());
    is_error(*seen.problem, kind, words);
}

/// The keys from `first` to `last`, as `paged_list::numbered` names them.
inline std::string run_of(int first, int last) {
    std::string joined;
    for (int i = first; i <= last; ++i)
        joined += (i > first ? " " : "") + std::to_string(i);
    return joined;
}

} // namespace check
