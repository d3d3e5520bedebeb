#pragma once

// Lets {fmt} 9 or later print all that `to_string` does. Link it yourself.

#include <pagewalk/core/print.hpp>

#include <fmt/format.h>

/// It takes the format of a string, such as `{:>12}`.
template <pagewalk::detail::has_text T>
struct fmt::formatter<T, char> : fmt::formatter<fmt::string_view, char> {
    template <class Context>
    auto format(const T& value, Context& context) const {
        const auto text = pagewalk::detail::printer<T>::text(value);
        return fmt::formatter<fmt::string_view, char>::format({text.data(), text.size()}, context);
    }
};
