#pragma once

// Writes a `json_readable` value as the JSON that `read_value` reads back. Stores keep this text, and equal
// values give equal text.

#include <pagewalk/json/convert.hpp>
#include <pagewalk/json/detail/edit.hpp>

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace pagewalk::detail {

[[noreturn]] PAGEWALK_DECL void refuse_to_write(error_kind kind, const value_place& place,
                                                std::string_view problem);

/// As `format` spells it if that is exact, and else in RFC 3339.
PAGEWALK_DECL std::string time_json(instant time, const time_format& format, const value_place& place);

PAGEWALK_DECL std::string date_json(std::chrono::year_month_day day, const value_place& place);

/// `digits` is what `to_chars` gave.
PAGEWALK_DECL std::string float_json(std::string_view digits, const value_place& place);

/// The parts between the two `brackets`.
PAGEWALK_DECL std::string container_json(std::string_view brackets, std::vector<std::string> parts,
                                         bool sort);

/// The places of `pointers`, with each after those that it lies beneath.
PAGEWALK_DECL std::vector<std::size_t> outermost_first(const std::vector<std::string>& pointers);

/// Puts `json` at the last pointer of `place`, unless another member has put something else there.
PAGEWALK_DECL void add_json(std::string& object, const value_place& place, std::string_view json);

template <class T, class Codec = by_type>
std::string write_value(const T& value, const value_place& place, const Codec& codec = {});

/// A `min()` or `max()` that stands for "never" would overflow, or not be read back.
template <class Time>
instant instant_to_write(const Time& time, const value_place& place) {
    if constexpr (!std::derived_from<Time, instant>) {
        const std::chrono::duration<double> count = time.time_since_epoch();
        const std::chrono::duration<double> whole(std::floor(count.count()));
        if (!detail::fits_in<typename Time::duration>(whole) || !detail::fits_in<duration>(whole))
            refuse_to_write(error_kind::bad_row, place, "the time is at the end of its type's range");
    }
    return time;
}

template <class T>
std::string write_scalar(const T& value, const value_place& place) {
    if constexpr (std::same_as<T, bool>) {
        return value ? "true" : "false";
    } else if constexpr (std::integral<T>) {
        return cat({value});
    } else if constexpr (std::floating_point<T>) {
        std::array<char, 64> digits{};
        return detail::float_json({digits.data(), std::to_chars(digits.data(), &digits.back(), value).ptr},
                                  place);
    } else if constexpr (json_time<T> || json_epoch<T>) {
        return detail::time_json(detail::instant_to_write(value, place), {epoch_unit_of<T>}, place);
    } else if constexpr (std::same_as<T, std::chrono::year_month_day>) {
        return detail::date_json(value, place);
    } else if constexpr (std::same_as<T, raw_json>) {
        return std::string(value.text.empty() ? "null" : value.text);
    } else if constexpr (std::same_as<T, std::monostate>) {
        return "null";
    } else {
        return detail::json_string(value);
    }
}

template <class Enum>
std::string write_enum(Enum value, const value_place& place) {
    for (const auto& [name, named] : json_traits<Enum>::names) {
        if (named == value)
            return detail::json_string(name);
    }
    if constexpr (requires { json_traits<Enum>::unknown; }) {
        if (value == json_traits<Enum>::unknown)
            return R"j("(unknown)")j";
    }
    refuse_to_write(error_kind::bad_row, place, "the enum's value has no name in its json_traits");
}

template <class Container, class Codec>
std::string write_contents(const Container& all, const value_place& place, const Codec& codec) {
    std::vector<std::string> parts;
    for (const auto& each : all) {
        if constexpr (json_map<Container>) {
            const std::string name = cat({each.first});
            parts.push_back(cat({json_string(name), ":",
                                 detail::write_value(each.second, place.at(pointer_to(name)), codec)}));
        } else {
            parts.push_back(
                detail::write_value<typename Container::value_type>(each, place.at(parts.size()), codec));
        }
    }
    return container_json(
        json_map<Container> ? "{}" : "[]", std::move(parts), requires { typename Container::hasher; });
}

/// JSON has no tag for the alternative, so it is read back to see that it is the same.
template <class Variant>
std::string write_variant(const Variant& value, const value_place& place) {
    page_bytes page;
    page.body = std::visit([&place](const auto& held) { return detail::write_value(held, place); }, value);
    page.ids.emplace_back();
    page.make_room_to_decode();
    const value_origin origin{page, 0};
    std::size_t index = std::variant_npos;
    try {
        index = detail::value_as<Variant>({page.body, origin, place}).index();
    } catch (const error& problem) {
        refuse_to_write(problem.kind(), place, cat({"it could not be read back: ", problem.details().cause}));
    }
    if (index != value.index())
        refuse_to_write(error_kind::bad_row, place,
                        "it would be read back as another alternative of its variant");
    return std::move(page.body);
}

template <class T, class Codec>
std::string write_value(const T& value, const value_place& place, const Codec& codec) {
    if constexpr (Codec::template takes<T>) {
        return codec.write(value, place);
    } else if constexpr (has_read<T>) {
        if constexpr (requires { json_traits<T>::write(value); })
            return detail::write_value(json_traits<T>::write(value), place);
        else
            refuse_to_write(error_kind::bad_setting, place,
                            "the type's json_traits has `read` but no `write`");
    } else if constexpr (json_scalar<T>) {
        return detail::write_scalar(value, place);
    } else if constexpr (named_enum<T>) {
        return detail::write_enum(value, place);
    } else if constexpr (is_variant<T>) {
        return detail::write_variant(value, place);
    } else if constexpr (!json_container<T>) {
        return detail::members_of<T>().write(value, place);
    } else if constexpr (json_optional<T>) {
        std::string text = value ? detail::write_value(*value, place, codec) : "null";
        if (value && text == "null")
            refuse_to_write(error_kind::bad_row, place,
                            "an optional that holds a null would be read back as empty");
        return text;
    } else {
        return detail::write_contents(value, place, codec);
    }
}

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/json/detail/write_value.ipp>
#endif
