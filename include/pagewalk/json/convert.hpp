#pragma once

// Reads a value of a checked page as a `json_readable` type.

#include <pagewalk/core/detail/floats.hpp>
#include <pagewalk/core/detail/page_bytes.hpp>
#include <pagewalk/json/detail/scan.hpp>
#include <pagewalk/json/detail/truth.hpp>
#include <pagewalk/json/detail/value_place.hpp>
#include <pagewalk/json/traits.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace pagewalk::detail {

/// Decodes the inside of a string that has escapes to its place in `page`.
PAGEWALK_NOINLINE inline std::optional<std::string_view> decode_string(std::string_view inside,
                                                                       const page_bytes& page) {
    char* const place = page.decoded.get() + (inside.data() - page.body.data());
    if (!page.decoded_ahead)
        return unescape(inside, place);
    std::string scratch(inside); // Only to learn the length.
    const auto text = unescape(inside, scratch.data());
    return text ? std::optional(std::string_view(place, text->size())) : std::nullopt;
}

/// The text of a JSON string that stands in `page`.
PAGEWALK_ALWAYS_INLINE inline std::optional<std::string_view> text_of(std::string_view string,
                                                                      const page_bytes& page) {
    const std::string_view inside = inside_quotes(string);
    if (!page.has_escapes || inside.find('\\') == std::string_view::npos)
        return inside;
    return decode_string(inside, page);
}

/// Whether a time since 1970 is clear of the ends of a `Duration`.
template <class Duration>
bool fits_in(std::chrono::duration<double> time) {
    const std::chrono::duration<double> margin(1);
    return time - margin >= Duration::min() && time + margin <= Duration::max();
}

/// The row that a value is read from.
struct value_origin {
    const page_bytes& page;
    std::size_t index;
    bool lends = true; ///< The page outlives the reading, so a struct may point into it.
};

/// A value that stands in a page, and how to name it if it is not what was asked for.
struct located_value {
    std::string_view text; ///< Empty if it is missing.
    const value_origin& origin;
    value_place place;

    [[nodiscard]] bool is_null() const { return text.empty() || text.front() == 'n'; }

    /// How a message begins.
    [[nodiscard]] PAGEWALK_DECL std::string row_name() const;
    [[nodiscard]] PAGEWALK_DECL error fault(std::string_view problem) const;
    [[noreturn]] PAGEWALK_DECL void refuse(std::string_view problem) const;
    [[noreturn]] PAGEWALK_DECL void expected(std::string_view what) const;
    /// Rethrows what a converter threw as a fault of this value, unless it says nothing about the row.
    [[noreturn]] PAGEWALK_DECL void rethrow_as_bad_row() const;

    void read(raw_json& out) const {
        if (text.empty())
            expected("a value");
        out.text = text;
    }

    void read(std::monostate& /*out*/) const {
        if (!is_null())
            expected("null");
    }

    void read(bool& out) const {
        const auto flag =
            text.starts_with('t') || text.starts_with('f') ? text.front() == 't' : read_flag(text);
        if (!flag)
            expected("a boolean");
        out = *flag;
    }

    void read(std::string_view& out) const {
        if (!text.starts_with('"'))
            expected("a string");
        const auto decoded = text_of(text, origin.page);
        if (!decoded)
            refuse("the string holds half a surrogate pair");
        out = *decoded;
    }

    void read(std::string& out) const { out = string(); }

    void read(instant& out) const {
        if (!text.starts_with('"') || read_rfc3339(string(), std::nullopt, out) != time_fault::none)
            out = time({});
    }

    PAGEWALK_DECL void read(std::chrono::year_month_day& out) const;

    template <json_epoch Time>
    void read(Time& out) const {
        out = time({epoch_unit_of<Time>});
    }

    template <class Duration>
    void read(std::chrono::sys_time<Duration>& out) const {
        instant exact;
        read(exact);
        narrow(exact, out);
    }

    template <std::floating_point Number>
    void read(Number& out) const {
        if (!is_number(digits()) || !is_digit(digits().back()) || !detail::read_float(digits(), out))
            expected("a number that fits its type");
    }

    template <std::integral Integer>
    void read(Integer& out) const {
        const std::string_view number = digits();
        const char* const last = number.data() + number.size();
        const auto [end, problem] = std::from_chars(number.data(), last, out);
        // 12.0 is how some servers spell 12.
        if (problem != std::errc{} ||
            (end != last && (*end != '.' || std::string_view(end + 1, last).find_first_not_of('0') !=
                                                std::string_view::npos)))
            expected("an integer that fits its type");
    }

    [[nodiscard]] std::string_view string() const {
        std::string_view view;
        read(view);
        return view;
    }

    /// A number's digits, without the quotes that many servers put round a long or exact one.
    [[nodiscard]] std::string_view digits() const {
        return text.starts_with('"') ? inside_quotes(text) : text;
    }

    /// The time as `format` spells it, or else in RFC 3339, in which a store keeps what `format` would round.
    [[nodiscard]] PAGEWALK_DECL instant time(const time_format& format) const;

    template <class Duration>
    void narrow(instant exact, std::chrono::sys_time<Duration>& out) const {
        if (!detail::fits_in<Duration>(exact.whole_seconds().time_since_epoch()))
            refuse(cat({exact.to_string(), " does not fit its type; read it as an instant"}));
        const std::chrono::nanoseconds fraction(
            std::min<std::uint64_t>(exact.attoseconds() / 1'000'000'000, 999'999'999));
        out = std::chrono::floor<Duration>(exact.whole_seconds()) + std::chrono::floor<Duration>(fraction);
    }
};

/// A codec reads and writes the types that it `takes`, however deep in containers. This one leaves all to
/// their types.
struct by_type {
    template <class T>
    static constexpr bool takes = false;
};

/// Defined in mapping.hpp, without which there is no `json_struct`.
template <class Struct>
struct mapping_state;
template <class Struct>
const mapping_state<Struct>& members_of();

template <class T, class Codec = by_type>
void read_value(const located_value& value, T& out, const Codec& codec = {});

template <class T>
T value_as(const located_value& value) {
    T out{};
    detail::read_value(value, out);
    return out;
}

template <class Value, class Convert>
void read_converted(const located_value& value, Value& out, const Convert& convert) {
    using argument = converted_from<Convert>;
    if constexpr (json_optional<Value> && !json_optional<argument>) {
        if (value.text.empty() || (value.text == "null" && !std::same_as<argument, raw_json>))
            return out.reset();
    }
    auto given = detail::value_as<argument>(value);
    try {
        out = convert(std::move(given));
    } catch (...) {
        value.rethrow_as_bad_row();
    }
}

template <class Enum>
Enum read_enum(const located_value& value) {
    if (!value.text.starts_with('"') && !is_number(value.text))
        value.expected("a string or a number");
    const std::string_view given = is_number(value.text) ? value.text : value.string();
    for (const auto& [name, named] : json_traits<Enum>::names) {
        if (given == name)
            return named;
    }
    if constexpr (requires { json_traits<Enum>::unknown; }) {
        return json_traits<Enum>::unknown;
    } else {
        std::string known;
        for (const auto& [name, named] : json_traits<Enum>::names)
            known += cat({known.empty() ? "" : ", ", name});
        value.refuse(cat({"expected one of ", excerpt(known, 200), "; found \"", excerpt(given), "\""}));
    }
}

template <class Sequence, class Codec>
void read_elements(const located_value& value, Sequence& out, const Codec& codec) {
    if (!value.text.starts_with('['))
        value.expected("an array");
    out = Sequence();
    std::size_t count = 0;
    for (json_children element(value.text); element.next(); ++count) {
        typename Sequence::value_type each{};
        detail::read_value({element.value, value.origin, value.place.at(count)}, each, codec);
        if constexpr (!json_array<Sequence>)
            out.insert(out.end(), std::move(each));
        else if (count < out.size())
            out[count] = std::move(each);
    }
    if (json_array<Sequence> && count != out.size())
        value.refuse(cat({"expected ", out.size(), " elements, found ", count}));
}

/// Of two members with one name the first counts, as for a pointer.
template <class Map, class Codec>
void read_entries(const located_value& value, Map& out, const Codec& codec) {
    if (!value.text.starts_with('{'))
        value.expected("an object");
    out.clear();
    for (json_children entry(value.text); entry.next();) {
        const std::string pointer = pointer_to(decoded_name(entry.name));
        const value_place place = value.place.at(pointer);
        const auto [at, is_new] =
            out.try_emplace(detail::value_as<typename Map::key_type>({entry.name, value.origin, place}));
        if (is_new)
            detail::read_value({entry.value, value.origin, place}, at->second, codec);
    }
}

/// How well `text` suits a `T` that can be read from it: 0 if it is of another JSON type, 1 if it is an
/// integer that may be rounded, 2 if it is of its own, and more for a struct, by the members that it finds. A
/// container suits as its worst element does.
template <class T>
std::size_t suitability(std::string_view text) {
    if constexpr (has_read<T>) {
        return detail::suitability<converted_from<decltype(&json_traits<T>::read)>>(text);
    } else if constexpr (json_struct<T>) {
        return 3 + detail::members_of<T>().count_found(text);
    } else if constexpr (json_optional<T>) {
        return text.empty() || text == "null" ? 2 : detail::suitability<typename T::value_type>(text);
    } else if constexpr (json_container<T>) {
        std::size_t worst = SIZE_MAX;
        for (json_children each(text); each.next();)
            worst = std::min(worst, detail::suitability<typename contents<T>::type>(each.value));
        return worst == SIZE_MAX ? 2 : worst;
    } else if constexpr (std::same_as<T, bool>) {
        return text == "true" || text == "false" ? 2 : 0;
    } else if constexpr (std::is_arithmetic_v<T>) {
        const bool is_whole = text.find_first_of(".eE") == std::string_view::npos;
        if (!is_number(text) || (std::integral<T> && !is_whole))
            return 0;
        return std::floating_point<T> && is_whole ? 1 : 2;
    } else {
        return !json_epoch<T> || is_number(text) ? 2 : 0;
    }
}

/// Tries each alternative of a variant, and keeps track of the one that suits best.
class variant_choice {
public:
    /// `value` must outlive it.
    explicit variant_choice(const located_value& value) : value_(&value) {}

    template <std::size_t Index, class Variant>
    void consider(Variant& out) {
        using alternative = std::variant_alternative_t<Index, Variant>;
        const std::size_t suits = detail::suitability<alternative>(value_->text);
        if (best_ && (suits < *best_ || (suits == *best_ && suits < 3)))
            return;
        try {
            out.template emplace<Index>(detail::value_as<alternative>(*value_));
            tied_ = std::exchange(best_, suits) == suits;
        } catch (const error& problem) {
            if (problem.kind() != error_kind::bad_row)
                throw;
            note(problem.details());
        }
    }

    /// Throws unless there is one best.
    PAGEWALK_DECL void finish() const;

private:
    PAGEWALK_DECL void note(const error_details& misfit);

    const located_value* value_;
    std::optional<std::size_t> best_;
    bool tied_ = false;
    std::string misfits_;
};

template <class Variant, std::size_t... Index>
void read_variant(const located_value& value, Variant& out, std::index_sequence<Index...> /*all*/) {
    variant_choice choice(value);
    (choice.consider<Index>(out), ...);
    choice.finish();
}

template <class T, class Codec>
void read_value(const located_value& value, T& out, const Codec& codec) {
    if constexpr (Codec::template takes<T>) {
        codec.read(value, out);
    } else if constexpr (has_read<T>) {
        detail::read_converted(value, out, &json_traits<T>::read);
    } else if constexpr (json_scalar<T>) {
        value.read(out);
    } else if constexpr (named_enum<T>) {
        out = detail::read_enum<T>(value);
    } else if constexpr (is_variant<T>) {
        detail::read_variant(value, out, std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (!json_container<T>) {
        detail::members_of<T>().read(value, out);
    } else if constexpr (json_optional<T>) {
        if (value.is_null())
            out.reset();
        else
            detail::read_value(value, out.emplace(), codec);
    } else if constexpr (json_map<T>) {
        detail::read_entries(value, out, codec);
    } else {
        detail::read_elements(value, out, codec);
    }
}

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/json/detail/convert.ipp>
#endif
