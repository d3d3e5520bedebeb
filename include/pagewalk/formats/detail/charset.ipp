// Defines what charset.hpp declares.

#include <pagewalk/json/detail/other_formats.hpp>
#include <pagewalk/json/detail/scan.hpp>
#include <pagewalk/json/detail/token_index.hpp>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

// Elsewhere iconv is a library of its own, which only a user can choose to link.
#if defined(__unix__) || defined(PAGEWALK_ICONV)
#include <iconv.h>
#endif

namespace pagewalk::detail {

#if defined(__unix__) || defined(PAGEWALK_ICONV)
inline std::string converted(std::string_view body, const std::string& charset) {
    // After a slash, iconv takes orders such as to drop what it cannot read.
    const bool is_name = percent_encoded(charset, ":") == charset;
    iconv_t opened = is_name ? ::iconv_open("UTF-8", charset.c_str()) : nullptr;
    if (!is_name || reinterpret_cast<std::intptr_t>(opened) == -1)
        fail(error_kind::bad_reply, {"the body's charset \"", excerpt(charset), "\" is not known to iconv"});
    const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened, ::iconv_close);

    std::string out;
    std::array<char, 4096> block{};
    char* from = const_cast<char*>(body.data()); // It is only read.
    for (std::size_t left = body.size(), done = 0; done == 0;) {
        char* to = block.data();
        std::size_t room = block.size();
        done = left == 0 ? 1 : 0; // A last call with no input gives what was held back for a combining mark.
        if (::iconv(opened, left == 0 ? nullptr : &from, &left, &to, &room) == SIZE_MAX && errno != E2BIG)
            fail(error_kind::bad_reply,
                 {"the body is not in its declared charset ", charset, " (byte ", body.size() - left, ")"});
        out.append(block.data(), to);
    }
    return out;
}
#else
inline std::string converted(std::string_view /*body*/, const std::string& charset) {
    fail(error_kind::bad_reply, {"the body's charset is \"", excerpt(charset),
                                 "\"; to read it, link iconv and define PAGEWALK_ICONV"});
}
#endif

/// Takes a byte order mark off `body`, and gives its charset.
inline std::string_view take_byte_order_mark(std::string_view& body) {
    using namespace std::string_view_literals;
    for (const auto& [mark, charset] :
         {std::pair("\xEF\xBB\xBF"sv, "UTF-8"sv), std::pair("\xFF\xFE\0\0"sv, "UTF-32LE"sv),
          std::pair("\0\0\xFE\xFF"sv, "UTF-32BE"sv), std::pair("\xFF\xFE"sv, "UTF-16LE"sv),
          std::pair("\xFE\xFF"sv, "UTF-16BE"sv)}) {
        if (body.starts_with(mark)) {
            body.remove_prefix(mark.size());
            return charset;
        }
    }
    return {};
}

inline std::string_view charset_in(std::string_view content_type) {
    while (!content_type.empty()) {
        std::string_view parameter = take_until(content_type, ';');
        if (!equal_ignoring_case(trimmed(take_until(parameter, '=')), "charset"))
            continue;
        parameter = trimmed(parameter);
        return parameter.starts_with('"') ? inside_quotes(parameter) : parameter;
    }
    return {};
}

std::string_view as_utf8(std::string_view body, std::string_view content_type, std::string_view own,
                         std::string& room) {
    const bool fits_utf8 = is_utf8(body);
    if (!fits_utf8)
        refuse_compressed(body);
    std::string_view charset = take_byte_order_mark(body);
    for (const std::string_view next : {charset_in(content_type), own})
        charset = charset.empty() ? next : charset;
    // ASCII is a part of UTF-8.
    if (const std::string name = lowered(charset);
        !name.empty() && name != "utf-8" && name != "utf8" && name != "us-ascii") {
        room = converted(body, std::string(charset));
        return room;
    }
    if (body.substr(0, 2).find('\0') != std::string_view::npos)
        fail(error_kind::bad_reply,
             {"the body seems to be UTF-16, but has no byte order mark, and declares no such charset"});
    if (!fits_utf8)
        fail(error_kind::bad_reply,
             {"the body is not UTF-8 (near byte ", first_bad_utf8(body), "), and declares no other charset"});
    return body;
}

} // namespace pagewalk::detail
