#pragma once

#include <pagewalk/describe/detail/sketch.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Guesses, from one reply and with no request, where the rows are and what their fields mean.
namespace pagewalk::detail::describing {

/// The pointer of the array of objects that is likeliest to be the rows.
inline std::optional<std::string> guess_rows(std::string_view document) {
    std::vector<leaf> arrays{{"", "", document}};
    if (!document.starts_with('['))
        arrays = leaves_of(document);
    std::optional<std::string> best;
    std::size_t best_score = 0;
    for (const leaf& each : arrays) {
        std::size_t count = 0;
        for (json_children element(each.json); each.json.starts_with('[') && element.next();)
            count += element.value.starts_with('{') ? 1U : 0U;
        const bool usual =
            is_among(each.name, "data items results rows value records edges nodes hits entries");
        const std::size_t score =
            mentions(each.name, "facet link error") || count == 0 ? 0 : count + (usual ? 1000 : 0);
        if (score > best_score) {
            best = each.pointer;
            best_score = score;
        }
    }
    return best;
}

/// The rows of a reply. They point into it.
inline std::vector<std::string_view> rows_in(const sample& got, const sketch& made) {
    std::vector<std::string_view> rows;
    const std::string_view array = find_value(got.document, made.rows);
    for (json_children element(array); array.starts_with('[') && element.next();)
        rows.push_back(find_value(element.value, made.each));
    return rows;
}

inline std::vector<std::string> values_at(const std::vector<std::string_view>& rows,
                                          std::string_view pointer) {
    std::vector<std::string> values;
    values.reserve(rows.size());
    for (const std::string_view row : rows)
        values.emplace_back(find_value(row, pointer));
    return values;
}

/// The fields that each of the rows has and no two share: one that is named like a key, or else a few that
/// are, or else any one text. Nothing if there are none.
inline std::vector<std::string> guess_key(const std::vector<std::string_view>& rows) {
    constexpr unsigned named_like_key = 2;
    std::multimap<unsigned, std::string, std::greater<>> fields;
    for (const leaf& each : leaves_of(rows.front(), 0)) {
        const std::vector<std::string> values = values_at(rows, each.pointer);
        if (!std::all_of(values.begin(), values.end(), is_scalar) ||
            try_instant(scalar_text(each.json), {.zone = std::chrono::minutes(0)}))
            continue;
        const unsigned score =
            (each.name == "id" ? 8U : 0U) +
            (is_among(each.name, "id uuid guid uid pk key rowid sha") ? 4U : 0U) +
            (each.name.ends_with("id") || is_among(each.name, "number code slug") ? named_like_key : 0U);
        if (score > 0 || !is_number(each.json)) // Any other number is a measure, which is unique by chance.
            fields.emplace(score, each.pointer);
    }
    const auto is_unique = [&rows](const std::vector<std::string>& parts) {
        std::set<std::string> keys;
        for (const std::string_view row : rows) {
            std::string key;
            for (const std::string& part : parts)
                key += cat({find_value(row, part), ","});
            keys.insert(std::move(key));
        }
        return keys.size() == rows.size();
    };
    std::vector<std::string> named;
    for (const auto& [score, pointer] : fields) {
        if (score >= named_like_key && is_unique({pointer}))
            return {pointer};
        if (score >= named_like_key && named.size() < 8)
            named.push_back(pointer);
    }
    if (!named.empty() && is_unique(named)) {
        for (std::size_t i = named.size(); i-- > 0;) {
            std::vector<std::string> fewer = named;
            fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
            named = is_unique(fewer) ? fewer : named;
        }
        return named;
    }
    for (const auto& [score, pointer] : fields) {
        if (is_unique({pointer}))
            return {pointer};
    }
    return {};
}

struct version_guess {
    std::string at{};
    time_format format{};
    std::vector<instant> times{}; ///< Of the rows that have one.
};

/// How a value that is named like a time would be read.
inline time_format guess_time_format(std::string_view text) {
    if (!to_integer<std::int64_t>(text.substr(0, text.find('.'))))
        return {.zone = try_instant(text) ? std::nullopt : std::optional(std::chrono::minutes(0))};
    // The present has 10 digits in seconds, and three more in each finer unit.
    const std::size_t digits = std::min(text.find('.'), text.size());
    return {.unit = static_cast<time_unit>(std::clamp<std::size_t>(digits / 3, 3, 6) - 2)};
}

/// Gives a field that names no zone the one in which it says the same as a twin in UTC.
inline void take_zone_from_twin(version_guess& local, const version_guess& twin) {
    if (!local.format.zone || local.times.size() != twin.times.size() ||
        mentions(folded(local.at), "gmt utc") || (twin.format.zone && !mentions(folded(twin.at), "gmt utc")))
        return;
    // The newest row has today's zone.
    const auto newest =
        static_cast<std::size_t>(std::max_element(twin.times.begin(), twin.times.end()) - twin.times.begin());
    const duration east = local.times[newest] - twin.times[newest];
    if (east % std::chrono::minutes(15) != duration::zero() ||
        std::chrono::abs(east) > std::chrono::hours(14))
        return;
    local.format.zone = std::chrono::duration_cast<std::chrono::minutes>(east);
    for (instant& each : local.times)
        each = each - east;
}

/// The fields that are named like a time of change, and hold a time wherever they are set. One in local time
/// comes before its twin in UTC, since only it agrees with a filter that reads local time all year.
inline std::vector<version_guess> guess_versions(const std::vector<std::string_view>& rows) {
    std::vector<version_guess> all;
    for (unsigned levels = 0; levels < 2 && all.empty(); ++levels) {
        for (const leaf& each : leaves_of(rows.front(), levels)) {
            if (!mentions(each.name, "updat modif changed edited mtime") || each.name.ends_with("by") ||
                each.name.ends_with("id") ||
                (levels == 1 && !mentions(each.pointer, "/meta /attributes /fields /properties")))
                continue;
            std::vector<std::string> values = values_at(rows, each.pointer);
            std::erase_if(values, [](const std::string& value) { return value.empty() || value == "null"; });
            if (values.empty() || values.front().size() < 9)
                continue;
            version_guess made{each.pointer, guess_time_format(scalar_text(values.front()))};
            for (const std::string& value : values) {
                if (const auto time = try_instant(scalar_text(value), made.format))
                    made.times.push_back(*time);
            }
            if (made.times.size() == values.size() && all.size() < 4)
                all.push_back(std::move(made));
        }
    }
    for (auto each = all.begin(), first_utc = each; each != all.end(); ++each) { // Those in UTC go last.
        if (!mentions(folded(each->at), "gmt utc"))
            std::rotate(first_utc++, each, each + 1);
    }
    for (std::size_t i = 1; i < all.size(); ++i) {
        if (folded(all[i].at).starts_with(folded(all.front().at)))
            take_zone_from_twin(all.front(), all[i]);
    }
    return all;
}

/// Whether the keys are integers that only rise, or only fall.
inline bool keys_in_order(const std::vector<std::string>& keys) {
    std::vector<std::int64_t> numbers;
    for (const std::string& key : keys) {
        if (const auto number = to_integer<std::int64_t>(key))
            numbers.push_back(*number);
    }
    return numbers.size() == keys.size() && numbers.size() > 2 &&
           (std::is_sorted(numbers.begin(), numbers.end()) ||
            std::is_sorted(numbers.rbegin(), numbers.rend()));
}

inline std::string_view type_of_value(std::string_view json, bool is_id) {
    if (json.starts_with('"')) {
        instant unused;
        return read_rfc3339(inside_quotes(json), std::chrono::minutes(0), unused) == time_fault::none
                   ? "timestamp"
                   : "text";
    }
    if (!is_number(json))
        return json == "true" || json == "false" ? "boolean" : "json";
    if (is_id && to_integer<std::int64_t>(json))
        return "integer";
    // Whole prices in one page say nothing of the next. A double holds 15 digits, and is printed with up
    // to 17.
    const std::string_view mantissa = json.substr(0, json.find_first_of("eE"));
    const std::string_view digits =
        mantissa.substr(std::min(mantissa.find_first_not_of("-0."), mantissa.size()));
    const bool is_whole = mantissa.find('.') == std::string_view::npos;
    return std::count_if(digits.begin(), digits.end(), is_digit) <= (is_whole ? 15 : 17) ? "real" : "decimal";
}

inline bool is_named_id(std::string_view name) {
    return lowered(name) == "id" || lowered(name).ends_with("_id") || name.ends_with("Id") ||
           name.ends_with("ID");
}

/// A column for each member of the first row, of a type that fits all of them and their likes.
inline json_members guess_columns(const std::vector<std::string_view>& rows, std::string_view key) {
    json_members columns;
    std::set<std::string> taken; // SQLite's names ignore case.
    for (const leaf& each : leaves_of(rows.front(), 0)) {
        std::string_view pointer = each.pointer;
        const std::string name = take_pointer_name(pointer);
        std::set<std::string_view> types;
        for (const std::string& value : values_at(rows, each.pointer)) {
            if (!value.empty() && value != "null")
                types.insert(type_of_value(value, each.pointer == key || is_named_id(name)));
        }
        std::string_view type = types.size() == 1 ? *types.begin() : "text";
        if (types.size() > 1 && std::all_of(types.begin(), types.end(), [](std::string_view one) {
                return is_among(one, "integer real decimal");
            }))
            type = "decimal";
        if (!each.name.empty() && name == excerpt(name, 63) && !mentions(name, "\" \\ $comment") &&
            !is_digit(name.front()) && taken.insert(lowered(name)).second)
            columns.push_back({name, json_string(type)});
    }
    return columns;
}

} // namespace pagewalk::detail::describing
