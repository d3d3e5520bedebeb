#pragma once

#include <support/paging.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace check {

/// 2031-03-04T09:00:00Z.
inline constexpr std::int64_t nine_o_clock = 1'930'381'200;

struct bent_row {
    std::int64_t id = 0;
    pagewalk::instant stamp{}; ///< What the server sorts and filters by.
    std::string shown{};       ///< Its spelling in the row, if that is not the usual one.
    int revision = 0;
};

/// A transport that serves `rows` in their order, by `page`, `offset`, `token`, `relay` or `cursor`, with
/// `size`, `since` and `until`. A reply names the next page in each of those ways. Each hook bends one rule.
struct bent_list {
    std::vector<bent_row> rows{};
    std::function<void(std::size_t)> before{};              ///< Given the request's number, from 1.
    std::function<bool(std::int64_t)> hides{};              ///< By id, after the page is cut.
    std::function<bool(std::int64_t)> differs{};            ///< By id, on every read.
    std::function<std::uint64_t(std::uint64_t)> size_for{}; ///< From the size that was asked for.
    /// From the offset and the size. It gives the offset to use, or nothing for a 400.
    std::function<std::optional<std::uint64_t>(std::uint64_t, std::uint64_t)> offset_for{};
    /// From the offset and the true total.
    std::function<std::optional<std::uint64_t>(std::uint64_t, std::uint64_t)> total_for{};
    std::function<bool(std::size_t, std::int64_t)> lacks{}; ///< A replica, by request number and id.
    bool compares_text = false;
    bool size_bounds_all = false;
    std::uint64_t most_results = UINT64_MAX; ///< Later ones are left out in silence.
    pagewalk::duration longest_span =
        pagewalk::duration::max();       ///< So are rows later than this after `since`.
    pagewalk::duration until_step = 1us; ///< `until` is rounded down to it.
    std::size_t requests = 0;

    /// The ids 1 to `count`, `step` apart from `first`.
    static std::vector<bent_row> numbered(std::int64_t count, pagewalk::instant first = at(1),
                                          pagewalk::duration step = 1s) {
        std::vector<bent_row> made;
        for (std::int64_t id = 1; id <= count; ++id)
            made.push_back({id, first + (step * (id - 1))});
        return made;
    }

    bent_row take(std::int64_t id) {
        const auto found =
            std::find_if(rows.begin(), rows.end(), [id](const bent_row& each) { return each.id == id; });
        bent_row taken = *found;
        rows.erase(found);
        return taken;
    }

    pagewalk::response operator()(const pagewalk::request& question) {
        using pagewalk::detail::cat;
        REQUIRE(++requests < 2000);
        if (before)
            before(requests);
        const auto number = [&question](std::string_view name, std::uint64_t usual) {
            const auto given = pagewalk::testing::query_value(question, name);
            return given ? std::uint64_t{std::stoull(*given)} : usual;
        };
        const std::uint64_t size = size_for ? size_for(number("size", 100)) : number("size", 100);
        std::uint64_t wanted = number("token", number("offset", (number("page", 1) - 1) * size));
        if (const auto relay = pagewalk::testing::query_value(question, "relay"))
            wanted = std::stoull(pagewalk::detail::from_base64(*relay).value().substr(16)) + 1;
        if (const auto cursor = pagewalk::testing::query_value(question, "cursor"))
            wanted = std::stoull(shifted(*cursor, '0' - 'a'));
        const auto offset = offset_for ? offset_for(wanted, size) : wanted;
        if (!offset)
            return {.status = 400, .body = R"({"message":"out of range"})"};

        const std::vector<const bent_row*> all = select(question);
        const std::uint64_t length =
            std::min({std::uint64_t{all.size()}, most_results, size_bounds_all ? size : UINT64_MAX});
        const std::uint64_t end = std::min(*offset + size, length);
        std::string listed;
        for (std::uint64_t i = *offset; i < end; ++i) {
            const bent_row& row = *all[i];
            if (!hides || !hides(row.id))
                listed += cat({listed.empty() ? "" : ",", R"({"id":)", row.id, R"(,"v":")", text_of(row),
                               R"(","rev":)", row.revision, R"(,"url":)",
                               differs && differs(row.id) ? requests : 0, "}"});
        }
        const auto total = total_for ? total_for(*offset, all.size()) : all.size();
        std::string body = cat({R"({"rows":[)", listed, R"(],"more":)", end < length ? "true" : "false",
                                R"(,"total":)", total ? cat({*total}) : "null"});
        const auto name_next = [&](std::string_view member, const std::string& text) {
            body += cat({",\"", member, "\":", end < length ? cat({"\"", text, "\""}) : "null"});
        };
        const auto link = [&](const char* name, std::uint64_t value) {
            return pagewalk::detail::with_query(question.url, name, cat({value}));
        };
        name_next("next", cat({end}));
        name_next("link", cat({"?size=", size, "&token=", end}));
        name_next("offset_link", link("offset", end));
        name_next("next_page", cat({(end / size) + 1}));
        name_next("relay", pagewalk::detail::base64(cat({"arrayconnection:", end - 1})));
        name_next("cursor", shifted(cat({end}), 'a' - '0'));
        pagewalk::response answer = ok(body + "}");
        if (end < length)
            answer.headers.add("Link", cat({"<", link("page", (end / size) + 1), R"(>; rel="next")"}));
        return answer;
    }

private:
    static std::string shifted(std::string text, int by) {
        for (char& c : text)
            c = static_cast<char>(c + by);
        return text;
    }

    static std::string text_of(const bent_row& row) {
        return row.shown.empty() ? row.stamp.to_string() : row.shown;
    }

    [[nodiscard]] std::vector<const bent_row*> select(const pagewalk::request& question) const {
        const auto since = pagewalk::testing::query_value(question, "since");
        const auto until = pagewalk::testing::query_value(question, "until");
        const auto low = since && !compares_text ? pagewalk::parse_instant(*since) : pagewalk::instant::min();
        auto high = until && !compares_text ? pagewalk::parse_instant(*until) : pagewalk::instant::max();
        high = until ? high - ((high - pagewalk::instant()) % until_step) : high;
        high = longest_span == pagewalk::duration::max() ? high : std::min(high, low + longest_span);
        std::vector<const bent_row*> all;
        for (const bent_row& row : rows) {
            const bool out = compares_text
                                 ? (since && text_of(row) < *since) || (until && text_of(row) > *until)
                                 : row.stamp < low || row.stamp > high;
            if (!out && !(lacks && lacks(requests, row.id)))
                all.push_back(&row);
        }
        return all;
    }
};

inline auto stamped() {
    return pagewalk::timestamp("/v", {.zone = std::chrono::minutes(0)});
}

/// A store, and the time at which client and server next meet.
struct timed_mirror {
    pagewalk::memory_store<> store{};
    std::int64_t now = 1'000'000;
    std::size_t concurrency = 1;

    pagewalk::report sync(const pagewalk::http_source& source) {
        return in_an_hour(
            [&](const pagewalk::options& settings) { return pagewalk::sync(source, store, settings); });
    }
    pagewalk::reconcile_report reconcile(const pagewalk::http_source& source) {
        return in_an_hour([&](const pagewalk::options& settings) {
            return pagewalk::reconcile(source, store, {}, settings);
        });
    }

    /// How many of the server's rows it lacks, or holds in another revision.
    std::size_t lost(const pagewalk::http_source& source, const bent_list& list) const {
        const auto held = store.snapshot(source.stream());
        return static_cast<std::size_t>(
            std::count_if(list.rows.begin(), list.rows.end(), [&held](const bent_row& row) {
                const auto found = held.find(std::to_string(row.id));
                return found == held.end() ||
                       !contains(found->second, pagewalk::detail::cat({R"("rev":)", row.revision, ","}));
            }));
    }

private:
    template <class Run>
    std::invoke_result_t<Run, pagewalk::options> in_an_hour(Run run) {
        const std::shared_ptr<void> unset(nullptr, [](void*) { server_time.reset(); });
        server_time = at(std::exchange(now, now + 3600));
        return run({.runtime = pagewalk::testing::virtual_clock(1, *server_time).runtime(),
                    .concurrency = concurrency});
    }
};

/// How many different keys were handed over.
inline std::size_t distinct(const outcome& seen) {
    std::set<std::string_view> keys;
    for (std::string_view rest = seen.keys; !rest.empty();)
        keys.insert(pagewalk::detail::take_until(rest, ' '));
    return keys.size();
}

} // namespace check
