#pragma once

#include <pagewalk/core/detail/floats.hpp>
#include <pagewalk/core/detail/page_bytes.hpp>
#include <pagewalk/core/timestamp.hpp>
#include <pagewalk/json/detail/scan.hpp>
#include <pagewalk/json/detail/truth.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk {

/// A value's JSON text, as the server sent it. It lives as long as its row.
struct raw_json {
    std::string_view text{};
};

namespace detail {

template <class T>
inline constexpr bool is_readable =
    std::integral<T> || std::floating_point<T> || std::same_as<T, std::string_view> ||
    std::same_as<T, std::string> || std::same_as<T, instant> || std::same_as<T, raw_json> ||
    std::same_as<T, std::chrono::year_month_day>;
template <whole_duration Duration>
inline constexpr bool is_readable<std::chrono::sys_time<Duration>> = true;
template <class T>
inline constexpr bool is_readable<std::optional<T>> = is_readable<T>;
template <class T>
inline constexpr bool is_readable<std::vector<T>> = is_readable<T>;

} // namespace detail

/// What a JSON value can be read as: `bool`, a number, `std::string`, `std::string_view`, `instant`,
/// `sys_time`, `year_month_day`, `raw_json`, or a `std::vector` or `std::optional` of these. An optional one
/// may be null or missing. A number or a `bool` may stand in quotes.
template <class T>
concept json_readable = detail::is_readable<T>;

namespace detail {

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

/// A value that stands in a page, and how to name it if it is not what was asked for.
struct located_value {
    std::string_view text; ///< Empty if it is missing.
    const page_bytes& page;
    std::string_view pointer;
    std::string_view row_key; ///< Empty if the rows have none.

    [[nodiscard]] PAGEWALK_COLD error fault(std::string_view problem) const {
        const std::string row = row_key.empty() ? "" : cat({"row \"", excerpt(row_key), "\": "});
        return error(
            {.kind = error_kind::bad_row, .cause = cat({row, problem}), .path = std::string(pointer)});
    }
    [[noreturn]] PAGEWALK_COLD void refuse(std::string_view problem) const { throw fault(problem); }
    [[noreturn]] PAGEWALK_COLD void expected(std::string_view what) const {
        refuse(cat({"expected ", what, ", found ", is_number(text) ? excerpt(text) : type_name(text)}));
    }

    void read(raw_json& out) const {
        if (text.empty())
            expected("a value");
        out.text = text;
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
        const auto decoded = text_of(text, page);
        if (!decoded)
            refuse("the string holds half a surrogate pair");
        out = *decoded;
    }

    void read(std::string& out) const {
        std::string_view view;
        read(view);
        out = view;
    }

    void read(instant& out) const {
        std::string_view view;
        read(view);
        if (read_rfc3339(view, std::nullopt, out) != time_fault::none &&
            read_time(view, {}, out) != time_fault::none)
            refuse(cat({describe_time(view, {}), " (read it as text for parse_instant)"}));
    }

    void read(std::chrono::year_month_day& out) const {
        const auto midnight = try_instant(cat({as<std::string_view>(), "T00:00:00Z"}));
        if (!midnight)
            expected("a date such as 2031-02-28");
        out = std::chrono::floor<std::chrono::days>(midnight->whole_seconds());
    }

    /// A number's digits, without the quotes that many servers put round a long or exact one.
    [[nodiscard]] std::string_view digits() const {
        return text.starts_with('"') ? inside_quotes(text) : text;
    }

    template <class Duration>
    void read(std::chrono::sys_time<Duration>& out) const {
        const auto time = as<instant>();
        using real_seconds = std::chrono::duration<double>;
        const real_seconds whole = time.whole_seconds().time_since_epoch();
        if (whole - real_seconds(1) < Duration::min() || whole + real_seconds(1) > Duration::max())
            refuse(cat({time.to_string(), " does not fit its type; read it as an instant"}));
        const std::chrono::nanoseconds fraction(
            std::min<std::uint64_t>(time.attoseconds() / 1'000'000'000, 999'999'999));
        out = std::chrono::floor<Duration>(time.whole_seconds()) + std::chrono::floor<Duration>(fraction);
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

    /// An object, which `fill(*this, out)` reads.
    template <class T, std::invocable<const located_value&, T&> Fill>
    void read(T& out, const Fill& fill) const {
        fill(*this, out);
    }

    template <class T, class... Fill>
    void read(std::optional<T>& out, const Fill&... fill) const {
        if (text.empty() || text.front() == 'n')
            out.reset();
        else
            read(out.emplace(), fill...);
    }

    template <class T, class... Fill>
    void read(std::vector<T>& out, const Fill&... fill) const {
        if (!text.starts_with('['))
            expected("an array");
        out.clear();
        for (json_children element(text); element.next();) {
            T each{};
            located_value{element.value, page, pointer, row_key}.read(each, fill...);
            out.push_back(std::move(each));
        }
    }

    template <class T>
    [[nodiscard]] T as() const {
        T out{};
        read(out);
        return out;
    }
};

} // namespace detail
} // namespace pagewalk
