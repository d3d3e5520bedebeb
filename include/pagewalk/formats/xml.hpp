#pragma once

#include <pagewalk/formats/detail/charset.hpp>
#include <pagewalk/formats/detail/xml_writer.hpp>
#include <pagewalk/json/decoder.hpp>

#include <cstddef>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pugixml.hpp>

// XML bodies, through pugixml, which no other header needs. It reads no DTD, and fetches nothing.
namespace pagewalk {
namespace detail {

/// Each takes about 100 bytes, however short it is.
inline constexpr std::size_t most_xml_marks = std::size_t{1} << 24U;

/// pugixml would take a NUL for the end.
inline void require_xml_characters(std::string_view text) {
    std::size_t marks = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (!is_xml_character(static_cast<unsigned char>(text[i])))
            fail(error_kind::bad_reply, {"the body is not XML: it has a control character at byte ", i});
        marks += text[i] == '<' || text[i] == '=' ? 1U : 0U;
    }
    if (marks > most_xml_marks)
        fail(error_kind::limit, {"the XML has more than ", most_xml_marks, " tags and attributes"});
}

inline void require_one_root(const pugi::xml_document& document) {
    std::size_t roots = 0;
    for (const pugi::xml_node& each : document.children()) {
        const std::string_view value = each.value();
        if (each.type() == pugi::node_element)
            ++roots;
        else if (each.type() != pugi::node_doctype && !trimmed(value).empty())
            fail(error_kind::bad_reply, {"the body is not XML: it has text outside a root element"});
        else if (value.find("<!ATTLIST") != std::string_view::npos)
            fail(error_kind::bad_reply,
                 {"the XML's DTD may give attributes their values, and no DTD is read"});
    }
    if (roots != 1)
        fail(error_kind::bad_reply, {"the body is not XML: it has ", roots, " root elements"});
    // A gateway's page of error may be well formed, and would pass for a list with no rows.
    if (equal_ignoring_case(document.document_element().name(), "html"))
        fail(error_kind::bad_reply, {"the body is HTML, not XML"});
}

inline std::string xml_as_json(std::string_view text, const std::vector<std::string>& arrays) {
    require_xml_characters(text);
    // As a fragment, since pugixml would else drop what stands beside the root.
    constexpr unsigned as_it_stands = (pugi::parse_default & ~pugi::parse_escapes) | pugi::parse_ws_pcdata |
                                      pugi::parse_fragment | pugi::parse_doctype;
    pugi::xml_document document;
    const pugi::xml_parse_result parsed =
        document.load_buffer(text.data(), text.size(), as_it_stands, pugi::encoding_utf8);
    if (parsed.status == pugi::status_out_of_memory)
        throw std::bad_alloc();
    if (!parsed)
        fail(error_kind::bad_reply,
             {"the body is not XML: ", parsed.description(), " at byte ", parsed.offset});
    require_one_root(document);
    return xml_writer(arrays).write(document);
}

} // namespace detail

/// Decodes XML, in the charset that it declares. An element with only text becomes a string, one that is
/// `xsi:nil` null, and any other an object of its attributes (`@name`), its children and its text (`#text`).
/// A child's name loses its namespace prefix, unless a sibling's would then be the same. Children that share
/// a name become an array, as does one alone that is named in `arrays`: name the rows' element there.
[[nodiscard]] inline body_decoder xml(std::vector<std::string> arrays) {
    const auto decode = [arrays = std::move(arrays)](std::string_view body, std::string_view content_type) {
        std::string room;
        return detail::xml_as_json(detail::as_utf8(body, content_type, detail::xml_encoding(body), room),
                                   arrays);
    };
    return {decode, {.accept = "application/xml, text/xml;q=0.9, */*;q=0.1"}};
}

} // namespace pagewalk
