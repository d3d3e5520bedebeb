#pragma once

#include <pagewalk/core/page_bytes.hpp>
#include <pagewalk/core/timestamp.hpp>
#include <pagewalk/json/scan.hpp>

#include <charconv>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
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
    std::same_as<T, std::string> || std::same_as<T, instant> || std::same_as<T, raw_json>;
template <class T>
inline constexpr bool is_readable<std::optional<T>> = is_readable<T>;
template <class T>
inline constexpr bool is_readable<std::vector<T>> = is_readable<T>;

} // namespace detail

/// What a JSON value can be read as: `bool`, a number, `std::string`, `std::string_view`, `instant`,
/// `raw_json`, or a `std::vector` or `std::optional` of these. An optional one may be null or missing.
template <class T>
concept json_readable = detail::is_readable<T>;

namespace detail {

/// The text of a JSON string that stands in `page`.
[[gnu::always_inline]] inline std::optional<std::string_view> text_of(std::string_view string,
                                                                      const page_bytes& page) {
    const std::string_view inside = inside_quotes(string);
    if (!page.has_escapes || inside.find('\\') == std::string_view::npos)
        return inside;
    return unescape(inside, page.decoded.get() + (inside.data() - page.body.data()));
}

/// A value that stands in a page, and how to name it if it is not what was asked for.
struct located_value {
    std::string_view text; ///< Empty if it is missing.
    const page_bytes& page;
    std::string_view pointer;
    std::string_view row_key; ///< Empty for a value that is no row's.

    [[noreturn, gnu::cold, gnu::noinline]] void refuse(std::string_view problem) const {
        if (row_key.empty())
            fail_at(error_kind::bad_reply, pointer, {problem});
        fail_at(error_kind::bad_row, pointer, {"row \"", excerpt(row_key), "\": ", problem});
    }
    [[noreturn, gnu::cold, gnu::noinline]] void expected(std::string_view what) const {
        refuse(cat({"expected ", what, ", found ", is_number(text) ? excerpt(text) : type_name(text)}));
    }

    void read(raw_json& out) const {
        if (text.empty())
            expected("a value");
        out.text = text;
    }

    void read(bool& out) const {
        if (!text.starts_with('t') && !text.starts_with('f'))
            expected("a boolean");
        out = text.front() == 't';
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
        if (read_rfc3339(view, std::nullopt, out) != time_fault::none)
            refuse(cat({describe_time(view, {}), " (read it as text for parse_instant)"}));
    }

    template <std::floating_point Number>
    void read(Number& out) const {
        if (!is_number(text) ||
            std::from_chars(text.data(), text.data() + text.size(), out).ec != std::errc{})
            expected("a number that fits its type");
    }

    template <std::integral Integer>
    void read(Integer& out) const {
        const char* const last = text.data() + text.size();
        const auto [end, problem] = std::from_chars(text.data(), last, out);
        // 12.0 is how some servers spell 12.
        if (problem != std::errc{} ||
            (end != last && (*end != '.' || std::string_view(end + 1, last).find_first_not_of('0') !=
                                                std::string_view::npos)))
            expected("an integer that fits its type");
    }

    template <class T>
    void read(std::optional<T>& out) const {
        if (text.empty() || text.front() == 'n')
            out.reset();
        else
            read(out.emplace());
    }

    template <class T>
    void read(std::vector<T>& out) const {
        if (!text.starts_with('['))
            expected("an array");
        out.clear();
        for (json_children element(text); element.next();)
            out.push_back(located_value{element.value, page, pointer, row_key}.as<T>());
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
