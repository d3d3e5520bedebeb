#pragma once

#include <pagewalk/formats/detail/xml_text.hpp>
#include <pagewalk/json/detail/edit.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pugixml.hpp>

namespace pagewalk::detail {

/// Writes a parsed document, whose references are not yet replaced, as JSON.
class xml_writer {
public:
    static constexpr std::size_t most_depth = 256;

    /// `arrays` must outlive it.
    explicit xml_writer(const std::vector<std::string>& arrays) : arrays_(&arrays) {}

    std::string write(const pugi::xml_document& document) {
        append_element(document, most_depth + 1);
        return std::move(out_);
    }

private:
    struct member {
        std::string_view name;
        std::vector<pugi::xml_node> elements;
    };

    /// Numbers the namespaces, so that comparing two costs the same however long their names are.
    using space = std::size_t;
    static constexpr space schema_instance = 0;

    static std::string_view local_part(std::string_view name) { return name.substr(name.find(':') + 1); }

    /// The attribute that binds the prefix of `name`.
    static std::string binder_of(std::string_view name) {
        const std::size_t colon = name.find(':');
        return colon == std::string_view::npos ? "xmlns" : cat({"xmlns:", name.substr(0, colon)});
    }

    static bool is_binder(std::string_view name) { return name == "xmlns" || name.starts_with("xmlns:"); }

    space numbered(std::string_view uri) {
        return spaces_.try_emplace(std::string(uri), spaces_.size()).first->second;
    }

    /// A prefix that nothing binds is a namespace of its own.
    space space_in_scope(std::string_view name) {
        const std::string binder = binder_of(name);
        const auto found = bound_.find(binder);
        return found == bound_.end() || found->second.empty() ? numbered(binder) : found->second.back();
    }

    space space_of_child(const pugi::xml_node& child) {
        const pugi::xml_attribute own = child.attribute(binder_of(child.name()).c_str());
        return own.empty() ? space_in_scope(child.name()) : numbered(own.value());
    }

    /// The child elements by name, in the order of each name's first use. A name keeps its prefix only where
    /// it would else be that of a sibling in another namespace.
    std::vector<member> members_of(const pugi::xml_node& element) {
        std::vector<member> members;
        std::map<std::pair<std::string_view, space>, std::size_t> index;
        std::map<std::string_view, std::size_t> spaces_with;
        for (const pugi::xml_node& child : element.children()) {
            if (child.type() != pugi::node_element)
                continue;
            const std::string_view local = local_part(child.name());
            const auto [at, is_new] = index.try_emplace({local, space_of_child(child)}, members.size());
            if (is_new) {
                members.push_back({child.name(), {}});
                ++spaces_with[local];
            }
            members[at->second].elements.push_back(child);
        }
        for (member& each : members)
            each.name = spaces_with[local_part(each.name)] == 1 ? local_part(each.name) : each.name;
        return members;
    }

    [[nodiscard]] bool is_named_array(std::string_view name) const {
        return std::any_of(arrays_->begin(), arrays_->end(), [name](const std::string& each) {
            return each == name || each == local_part(name);
        });
    }

    static std::string text_in(const pugi::xml_node& element) {
        std::string text;
        for (const pugi::xml_node& child : element.children()) {
            if (child.type() == pugi::node_cdata)
                text += child.value();
            else if (child.type() == pugi::node_pcdata)
                append_xml_text(text, child.value());
        }
        return text;
    }

    bool is_nil(const pugi::xml_node& element) {
        for (const pugi::xml_attribute& each : element.attributes()) { // NOLINT(readability-use-anyofallof)
            const std::string_view name = each.name();
            const std::string_view value = trimmed(each.value());
            if (name.ends_with(":nil") && space_in_scope(name) == schema_instance)
                return (value == "true" || value == "1") && element.first_child().empty();
        }
        return false;
    }

    void append_element(const pugi::xml_node& element, std::size_t room) {
        if (room == 0)
            fail(error_kind::limit, {"the XML is nested more than ", most_depth, " levels deep"});
        for (const pugi::xml_attribute& each : element.attributes()) {
            if (is_binder(each.name()))
                bound_[each.name()].push_back(numbered(each.value()));
        }
        if (is_nil(element))
            out_ += "null";
        else
            append_content(element, room);
        for (const pugi::xml_attribute& each : element.attributes()) {
            if (is_binder(each.name()))
                bound_[each.name()].pop_back();
        }
    }

    void append_content(const pugi::xml_node& element, std::size_t room) {
        std::set<std::string> written;
        const auto begin_member = [&](const std::string& name) {
            append_json_string(out_ += written.empty() ? '{' : ',', name);
            out_ += ':';
            if (!written.insert(name).second)
                fail(error_kind::bad_reply,
                     {"the XML's <", excerpt(element.name()), "> has \"", excerpt(name),
                      name.starts_with('@') ? "\" twice" : "\" in two namespaces, with one prefix"});
        };
        for (const pugi::xml_attribute& each : element.attributes()) {
            if (is_binder(each.name()))
                continue;
            begin_member(cat({"@", each.name()}));
            std::string value;
            append_xml_text(value, each.value());
            append_json_string(out_, value);
        }
        for (const member& each : members_of(element)) {
            const bool is_array = each.elements.size() > 1 || is_named_array(each.name);
            begin_member(std::string(each.name));
            out_ += is_array ? "[" : "";
            for (const pugi::xml_node& child : each.elements) {
                out_ += child == each.elements.front() ? "" : ",";
                append_element(child, room - 1);
            }
            out_ += is_array ? "]" : "";
        }
        const std::string text = text_in(element);
        if (written.empty()) {
            append_json_string(out_, text);
            return;
        }
        if (!trimmed(text).empty()) {
            begin_member("#text");
            append_json_string(out_, text);
        }
        out_ += '}';
    }

    const std::vector<std::string>* arrays_;
    std::string out_;
    // No namespace is the number of `xmlns` where nothing binds it, and of `xmlns=""`.
    std::map<std::string, space> spaces_{
        {"http://www.w3.org/2001/XMLSchema-instance", schema_instance}, {"xmlns", 1}, {"", 1}};
    std::map<std::string_view, std::vector<space>> bound_; // By binder, the innermost last.
};

} // namespace pagewalk::detail
