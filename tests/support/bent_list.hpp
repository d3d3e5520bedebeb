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

/// A transport that serves `rows` in their order, by `page`, `offset` or `token` with `size`, `since` and
/// `until`. Each hook bends one rule.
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
        const std::uint64_t wanted = number("token", number("offset", (number("page", 1) - 1) * size));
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
        return ok(cat({R"({"rows":[)", listed, R"(],"more":)", end < length ? "true" : "false",
                       R"(,"total":)", total ? cat({*total}) : "null", R"(,"next":)",
                       end < length ? cat({"\"", end, "\""}) : "null", R"(,"link":)",
                       end < length ? cat({R"("?size=)", size, "&token=", end, "\""}) : "null", "}"}));
    }

private:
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

/// How many different keys were handed over.
inline std::size_t distinct(const outcome& seen) {
    std::set<std::string_view> keys;
    for (std::string_view rest = seen.keys; !rest.empty();)
        keys.insert(pagewalk::detail::take_until(rest, ' '));
    return keys.size();
}

} // namespace check
