#pragma once

// Lets {fmt} 9 or later print all that `to_string` does. Link it yourself.

#include <pagewalk/core/print.hpp>

#include <fmt/format.h>

#include <concepts>

namespace pagewalk {

class key_reused;
class outcome_unknown;
class too_large;
class tree_error;

namespace detail {

/// It takes the format of a string, such as `{:>12}`.
struct text_formatter : fmt::formatter<fmt::string_view> {
    template <class T, class Context>
    auto format(const T& value, Context& context) const {
        const auto text = printer<T>::text(value);
        return fmt::formatter<fmt::string_view>::format({text.data(), text.size()}, context);
    }
};

} // namespace detail
} // namespace pagewalk

template <pagewalk::detail::has_text T>
    requires(!std::derived_from<T, pagewalk::error>)
struct fmt::formatter<T, char> : pagewalk::detail::text_formatter {};

// Each by name, since a partial specialisation would be ambiguous beside <fmt/std.h>'s for all exceptions.
template <>
struct fmt::formatter<pagewalk::error> : pagewalk::detail::text_formatter {};
template <>
struct fmt::formatter<pagewalk::key_reused> : pagewalk::detail::text_formatter {};
template <>
struct fmt::formatter<pagewalk::outcome_unknown> : pagewalk::detail::text_formatter {};
template <>
struct fmt::formatter<pagewalk::too_large> : pagewalk::detail::text_formatter {};
template <>
struct fmt::formatter<pagewalk::tree_error> : pagewalk::detail::text_formatter {};
