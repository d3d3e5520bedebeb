#pragma once

#include <pagewalk/describe/detail/probe.hpp>
#include <pagewalk/http/detail/link.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a reply hints at, by the names and values in it. A clue may be wrong: it only chooses what to try, or
// adds to a message.
namespace pagewalk::detail::describing {

/// A value that is no object, and its place.
struct leaf {
    std::string pointer;
    std::string name; ///< The last of the pointer's, in lower case and with only its letters and digits.
    std::string_view json;
};

inline std::string folded(std::string_view name) {
    std::string out;
    for (const char c : name)
        out.append(is_alphanumeric(c) ? 1 : 0, to_lower(c));
    return out;
}

/// Whether `text` holds one of `words`, which spaces set apart.
inline bool mentions(std::string_view text, std::string_view words) {
    while (!words.empty()) {
        if (text.find(take_until(words, ' ')) != std::string_view::npos)
            return true;
    }
    return false;
}

inline bool is_among(std::string_view word, std::string_view words) {
    return cat({" ", words, " "}).find(cat({" ", word, " "})) != std::string::npos;
}

/// The leaves of `object` and of the objects in it, down to `levels`. They point into it.
inline std::vector<leaf> leaves_of(std::string_view object, unsigned levels = 5) {
    std::vector<leaf> all;
    for (json_children child(object); object.starts_with('{') && child.next();) {
        std::string pointer = "/";
        append_pointer_name(pointer, decoded_name(child.name));
        if (!child.value.starts_with('{') || levels == 0) {
            all.push_back({pointer, folded(decoded_name(child.name)), child.value});
            continue;
        }
        for (const leaf& inner : leaves_of(child.value, levels - 1))
            all.push_back({pointer + inner.pointer, inner.name, inner.json});
    }
    return all;
}

inline bool is_scalar(std::string_view json) {
    return is_number(json) || (json.starts_with('"') && json.size() > 2);
}

/// The leaves that may lead to the next page.
inline std::vector<leaf> next_clues(const sample& got) {
    std::vector<leaf> found = leaves_of(got.document);
    std::erase_if(found, [](const leaf& each) {
        const std::string place = folded(each.pointer);
        return !is_scalar(each.json) || mentions(place, "prev sync delta start") ||
               !mentions(place, "next cursor token continu marker bookmark after");
    });
    return found;
}

inline std::optional<std::string> next_in_link_header(const sample& got) {
    try {
        return find_link(got.headers.find("Link").value_or(""), "next", got.url);
    } catch (const error&) {
        return std::nullopt;
    }
}

/// Where the reply says in so many words that a page follows; empty if it does not.
inline std::string sign_of_next(const sample& got) {
    for (const leaf& each : next_clues(got)) {
        if (mentions(folded(each.pointer), "next") && each.json != "0")
            return excerpt(each.pointer);
    }
    return next_in_link_header(got) ? "the Link header" : "";
}

inline std::vector<name_value> query_of(std::string_view url) {
    std::vector<name_value> all;
    for (std::string_view rest = url_parts(url).query.value_or(""); !rest.empty();) {
        std::string pair(take_until(rest, '&'));
        std::replace(pair.begin(), pair.end(), '+', ' ');
        std::string_view value = pair;
        const std::string name = percent_decoded(take_until(value, '='));
        if (!name.empty())
            all.push_back({name, percent_decoded(value)});
    }
    return all;
}

/// The parameters that `link` sets otherwise than the request for `got` did.
inline std::vector<name_value> moved_by(std::string_view link, const sample& got) {
    std::vector<name_value> moved = query_of(link);
    std::erase_if(moved,
                  [&got](const name_value& each) { return query_value(got.url, each.name) == each.value; });
    return moved;
}

/// Whether a parameter of a link to the second page is named and valued as a page number or an offset is.
inline bool is_plain_position(const name_value& moved) {
    const std::string name = folded(moved.name);
    return to_integer<std::uint64_t>(moved.value) && mentions(name, "page offset skip start from") &&
           !mentions(name, "size per limit token after cursor");
}

} // namespace pagewalk::detail::describing
