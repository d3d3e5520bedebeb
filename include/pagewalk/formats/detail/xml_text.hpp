#pragma once

#include <pagewalk/json/detail/scan.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

// What XML 1.0 says of characters and references, which pugixml does not check.
namespace pagewalk::detail {

constexpr bool is_xml_character(std::uint32_t code) {
    return code < 0x20
               ? code == '\t' || code == '\n' || code == '\r'
               : code < 0xD800 || (code >= 0xE000 && code < 0xFFFE) || (code >= 0x10000 && code <= 0x10FFFF);
}

/// The encoding that the prolog names, if it can be read as ASCII.
inline std::string_view xml_encoding(std::string_view body) {
    if (!body.starts_with("<?xml") || body.size() < 6 || !is_space(body[5]))
        return {};
    std::string_view rest = body.substr(0, body.find("?>"));
    rest.remove_prefix(std::min(rest.find("encoding"), rest.size()));
    take_until(rest, '=');
    rest = trimmed(rest);
    rest = rest.empty() ? rest : rest.substr(1, rest.find(rest.front(), 1) - 1);
    // .NET names the encoding of its strings in memory, which this text plainly does not have.
    return equal_ignoring_case(rest, "utf-16") ? std::string_view() : rest;
}

/// The character that stands between `&` and `;`.
inline std::uint32_t xml_reference(std::string_view name) {
    for (const auto& [known, code] : {std::pair("lt", '<'), std::pair("gt", '>'), std::pair("amp", '&'),
                                      std::pair("quot", '"'), std::pair("apos", '\'')}) {
        if (name == known)
            return static_cast<std::uint32_t>(code);
    }
    if (!name.starts_with('#'))
        fail(error_kind::bad_reply,
             {"the XML has the entity &", excerpt(name, 40), ";, and only XML's own five are read"});
    const bool is_hex = name.starts_with("#x");
    const auto code = to_integer<std::uint32_t>(name.substr(is_hex ? 2 : 1), is_hex ? 16 : 10);
    // XML 1.1 lets a reference name any control character but NUL, and S3 writes those in keys.
    if (!code || *code == 0 || (*code >= 0x20 && !is_xml_character(*code)))
        fail(error_kind::bad_reply, {"the XML has &", excerpt(name, 40), ";, which is no character of XML"});
    return *code;
}

/// Appends `raw` with its references replaced.
inline void append_xml_text(std::string& out, std::string_view raw) {
    for (std::size_t at = 0; (at = raw.find('&')) != std::string_view::npos;) {
        const std::size_t end = raw.find_first_of("; \t\n&", at + 1);
        if (end == std::string_view::npos || raw[end] != ';')
            fail(error_kind::bad_reply, {"the XML has an & that is not written as &amp;"});
        std::array<char, 4> bytes{};
        out.append(raw.substr(0, at))
            .append(bytes.data(), append_utf8(bytes.data(), xml_reference(raw.substr(at + 1, end - at - 1))));
        raw.remove_prefix(end + 1);
    }
    out.append(raw);
}

} // namespace pagewalk::detail
