#pragma once

#include <pagewalk/json/decoder.hpp>
#include <pagewalk/json/detail/edit.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pugixml.hpp>

// XML bodies, through pugixml, which no other header needs. It expands no entity of a DTD, and fetches
// nothing.
namespace pagewalk {
namespace detail {

inline std::string_view local_name(const pugi::xml_node& element) {
    const std::string_view name = element.name();
    return name.substr(name.find(':') + 1);
}

inline void append_xml(std::string& out, const pugi::xml_node& element,
                       const std::vector<std::string>& arrays, std::size_t room) {
    if (room == 0)
        fail(error_kind::limit, {"the XML is nested too deeply"});
    std::string text;
    std::vector<std::string_view> names; // In the order of their first use.
    std::map<std::string_view, std::vector<pugi::xml_node>> children;
    for (const pugi::xml_node& child : element.children()) {
        if (child.type() != pugi::node_element) {
            text += child.value();
            continue;
        }
        std::vector<pugi::xml_node>& namesakes = children[local_name(child)];
        if (namesakes.empty())
            names.push_back(local_name(child));
        namesakes.push_back(child);
    }
    const std::size_t start = out.size();
    const auto begin_member = [&](std::string_view name) {
        out += cat({out.size() == start ? "{" : ",", json_string(name), ":"});
    };
    for (const pugi::xml_attribute& each : element.attributes()) {
        if (const std::string_view name = each.name(); name != "xmlns" && !name.starts_with("xmlns:")) {
            begin_member(cat({"@", name}));
            out += json_string(each.value());
        }
    }
    for (const std::string_view name : names) {
        const std::vector<pugi::xml_node>& namesakes = children[name];
        const bool is_array =
            namesakes.size() > 1 || std::find(arrays.begin(), arrays.end(), name) != arrays.end();
        begin_member(name);
        out += is_array ? "[" : "";
        for (const pugi::xml_node& child : namesakes) {
            out += child == namesakes.front() ? "" : ",";
            append_xml(out, child, arrays, room - 1);
        }
        out += is_array ? "]" : "";
    }
    if (out.size() == start) {
        out += json_string(text);
        return;
    }
    if (!trimmed(text).empty()) {
        begin_member("#text");
        out += json_string(text);
    }
    out += '}';
}

} // namespace detail

/// Decodes XML. An element with only text becomes a string, and any other an object of its attributes
/// (`@name`), its children (without their namespace prefix) and its text (`#text`). Children that share a
/// name become an array, as does one alone that is named in `arrays`: name the rows' element there.
[[nodiscard]] inline body_decoder xml(std::vector<std::string> arrays) {
    return [arrays = std::move(arrays)](std::string_view body, std::string_view /*content_type*/) {
        pugi::xml_document document;
        const pugi::xml_parse_result parsed = document.load_buffer(
            body.data(), body.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
        if (!parsed)
            detail::fail(error_kind::bad_reply,
                         {"the body is not XML: ", parsed.description(), " at byte ", parsed.offset});
        // A gateway's page of error may be well formed, and would pass for a list with no rows.
        if (detail::equal_ignoring_case(document.document_element().name(), "html"))
            detail::fail(error_kind::bad_reply, {"the body is HTML, not XML"});
        std::string out;
        detail::append_xml(out, document, arrays, 256);
        return out;
    };
}

} // namespace pagewalk
