// Defines what write_value.hpp declares.

#include <pagewalk/core/detail/pattern.hpp>

#include <algorithm>

namespace pagewalk::detail {

void refuse_to_write(error_kind kind, const value_place& place, std::string_view problem) {
    fail_at(kind, place.to_string(), {"a struct cannot be stored: ", problem});
}

std::string time_json(instant time, const time_format& format, const value_place& place) {
    if (time < instant::min() || time > instant::max())
        refuse_to_write(error_kind::bad_row, place, "the time is not within the years 1 to 9999");
    const std::string text =
        format.pattern.empty() ? spell(time, format.unit) : spell_pattern(time, format.pattern, format.zone);
    if (try_instant(text, format) != time)
        return json_string(time.to_string());
    return format.unit == time_unit::rfc3339 ? json_string(text) : text;
}

std::string date_json(std::chrono::year_month_day day, const value_place& place) {
    if (!day.ok())
        refuse_to_write(error_kind::bad_row, place, "there is no such date");
    return time_json(std::chrono::sys_days(day), {}, place).substr(0, 11) + '"';
}

std::string float_json(std::string_view digits, const value_place& place) {
    if (digits.find('n') != std::string_view::npos) // Both `inf` and `nan` have one.
        refuse_to_write(error_kind::bad_row, place, cat({"JSON has no number for ", digits}));
    // With a point, a variant does not take it for an integer.
    return cat({digits, digits.find_first_of(".e") == std::string_view::npos ? ".0" : ""});
}

std::string container_json(std::string_view brackets, std::vector<std::string> parts, bool sort) {
    if (sort)
        std::sort(parts.begin(), parts.end());
    std::string text(1, brackets.front());
    for (const std::string& part : parts)
        text.append(text.size() > 1 ? "," : "").append(part);
    return text + brackets.back();
}

std::vector<std::size_t> outermost_first(const std::vector<std::string>& pointers) {
    std::vector<std::size_t> order;
    for (std::ptrdiff_t depth = 0; order.size() < pointers.size(); ++depth) {
        for (std::size_t i = 0; i < pointers.size(); ++i) {
            const auto is_above = [&](const std::string& each) { return is_beneath(pointers[i], each); };
            if (std::count_if(pointers.begin(), pointers.end(), is_above) == depth)
                order.push_back(i);
        }
    }
    return order;
}

void add_json(std::string& object, const value_place& place, std::string_view json) {
    constexpr std::string_view clash = "two members with other values share this place";
    for (std::size_t end = 0; (end = place.pointer.find('/', end + 1)) != std::string_view::npos;) {
        if (const std::string_view above = find_value(object, place.pointer.substr(0, end));
            above == "null") {
            if (json != above)
                refuse_to_write(error_kind::bad_setting, place, clash);
            return;
        }
    }
    const std::string_view held = object == "{}" ? std::string_view() : find_value(object, place.pointer);
    if (held.empty())
        object = with_value(object, place.pointer, json);
    else if (held != json)
        refuse_to_write(error_kind::bad_setting, place, clash);
}

} // namespace pagewalk::detail
