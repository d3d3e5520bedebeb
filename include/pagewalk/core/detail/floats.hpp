#pragma once

#include <charconv>
#include <concepts>
#include <string_view>

#ifndef __cpp_lib_to_chars
#include <cmath>
#include <locale>
#include <sstream>
#include <string>
#endif

namespace pagewalk::detail {

/// Reads a decimal number, whatever the locale. Returns false unless it is all of `text` and fits `Number`.
template <std::floating_point Number>
bool read_float(std::string_view text, Number& out) {
#ifdef __cpp_lib_to_chars
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), out);
    return problem == std::errc{} && end == text.data() + text.size();
#else
    // libc++ has no `from_chars` for these types before version 20.
    std::istringstream in{std::string(text)};
    in.imbue(std::locale::classic());
    Number read{};
    in >> read;
    // Its streams also flag a number that is tiny but not zero.
    if (!in.eof() || (in.fail() && std::fpclassify(read) != FP_SUBNORMAL))
        return false;
    out = read;
    return true;
#endif
}

} // namespace pagewalk::detail
