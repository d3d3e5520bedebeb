#pragma once

#include <pagewalk/describe/detail/guess_rows.hpp>

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Finds a filter by time of change, by trying the usual ones.
namespace pagewalk::detail::describing {

struct filter_guess {
    std::string name{};
    std::string spelled{}; ///< As in `param::spelled`, like the next.
    std::string joiner{};

    [[nodiscard]] std::string to_json() const {
        if (spelled.empty())
            return json_string(name);
        return json_object(
            {{"query", json_string(name)}, {"spelled", json_string(spelled)}, {"joiner", if_any(joiner)}});
    }
};

/// `offered` is as in `draft_settings::since`.
inline std::vector<filter_guess> filters_to_try(std::string_view pointer, std::string_view offered) {
    std::vector<filter_guess> all;
    if (const std::string name(take_until(offered, '=')); !name.empty())
        all.push_back({name, std::string(offered)});
    const std::string field(pointer.substr(pointer.rfind('/') + 1));
    const std::string names =
        cat({field, "__gte ", field, "_gte since updated_since updatedSince modified_since modifiedSince ",
             "updated_after updatedAfter modified_after ", field, "_min ", field, "[gte]"});
    for (std::string_view rest = names; !rest.empty();)
        all.push_back({std::string(take_until(rest, ' '))});
    all.push_back({field, ">={}"});
    all.push_back({"$filter", cat({pointer.substr(1), " ge {}"}), " and "});
    for (const char* time : {R"({"__type":"Date","iso":"{}"})", R"("{}")"})
        all.push_back({"where", cat({"{", json_string(field), R"(:{"$gte":)", time, "}}"})});
    return all;
}

/// A filter is one that gives rows from before the oldest, and none from after the newest.
inline std::optional<filter_guess> find_filter(probe& server, const sketch& made,
                                               const version_guess& versions, std::string_view offered) {
    const auto [oldest, newest] = std::minmax_element(versions.times.begin(), versions.times.end());
    const auto lists_rows = [&](const filter_guess& filter, instant bound, bool older) {
        request asked;
        for (const name_value& each : made.query)
            asked.url = with_query(asked.url, each.name, each.value);
        if (filter.joiner.empty() && query_value(asked.url, filter.name))
            return older; // It would replace the user's own.
        const param place(filter.name);
        (filter.spelled.empty() ? place : place.spelled(filter.spelled, filter.joiner))
            .write(asked, spell(bound, versions.format.unit));
        const sample got =
            server.fetch({}, {{filter.name, query_value(asked.url, filter.name).value_or("")}});
        const std::vector<std::string> values = values_at(rows_in(got, made), versions.at);
        return !got.refusal.empty()
                   ? older
                   : std::any_of(values.begin(), values.end(), [&](const std::string& value) {
                         const auto time = try_instant(scalar_text(value), versions.format);
                         return time && (*time < bound) == older;
                     });
    };
    constexpr std::chrono::days aside(2); // More than any zone.
    for (const filter_guess& each : filters_to_try(versions.at, offered)) {
        if (!lists_rows(each, std::min(*newest + aside, instant::max()), true) &&
            lists_rows(each, std::max(*oldest - aside, instant()), false))
            return each;
    }
    return std::nullopt;
}

} // namespace pagewalk::detail::describing
