#pragma once

#include <pagewalk/describe/detail/clues.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// A description that is being drafted, and how it is written out.
namespace pagewalk::detail::describing {

/// Names, each with a value's JSON. An empty value is left out.
using json_members = std::vector<name_value>;

/// On one line, or with each member on its own at that depth.
inline std::string json_object(const json_members& members, std::size_t depth = 0) {
    const std::string gap = depth == 0 ? "" : '\n' + std::string(2 * depth, ' ');
    std::string out;
    for (const name_value& each : members) {
        if (!each.value.empty())
            out += cat({out.empty() ? "" : ",", out.empty() || depth > 0 ? gap : " ", json_string(each.name),
                        ": ", each.value});
    }
    return cat({"{", out, std::string_view(gap).substr(0, depth == 0 ? 0 : gap.size() - 2), "}"});
}

/// A JSON string, or nothing for an empty text.
inline std::string if_any(std::string_view text) {
    return text.empty() ? std::string() : json_string(text);
}

struct sketch {
    json_members api{};
    std::string name{};
    std::string path{};
    std::vector<name_value> query{};
    std::string rows{};
    std::string each{};
    std::vector<std::string> key_parts{"/id"};
    std::string more{};
    std::string total{}; ///< As JSON.
    std::string since{}; ///< As JSON.
    bool inclusive = true;
    bool stable_order = false;
    bool pages_by_key = false; ///< The position is the last row's key.
    std::string cursor = "single_page";
    json_members cursor_settings{};
    json_members timestamp{};
    json_members columns{};

    /// The pointer of a value that tells rows apart: the whole row, unless one field does.
    [[nodiscard]] std::string key() const { return key_parts.size() == 1 ? key_parts.front() : ""; }

    [[nodiscard]] std::string key_json() const {
        std::string parts;
        for (const std::string& part : key_parts)
            parts += cat({parts.empty() ? "" : ", ", json_string(part)});
        return key_parts.size() == 1 ? parts : cat({"[", parts, "]"});
    }

    [[nodiscard]] std::string query_json() const {
        json_members members;
        for (const name_value& parameter : query) {
            const auto same =
                std::find_if(members.begin(), members.end(),
                             [&parameter](const name_value& other) { return other.name == parameter.name; });
            if (same == members.end())
                members.push_back({parameter.name, json_string(parameter.value)});
            else
                same->value =
                    cat({"[", same->value.starts_with('[') ? inside_quotes(same->value) : same->value, ", ",
                         json_string(parameter.value), "]"});
        }
        return members.empty() ? "" : json_object(members);
    }

    [[nodiscard]] std::string to_json() const {
        const bool follows = !since.empty();
        const std::string endpoint =
            json_object({{"path", json_string(path)},
                         {"query", query_json()},
                         {"rows", if_any(rows)},
                         {"each", if_any(each)},
                         {"key", key_json()},
                         {"more", if_any(more)},
                         {"total", total},
                         {"since", since},
                         {"bounds", follows && !inclusive ? R"({"inclusive": false})" : ""},
                         {"stable_order", stable_order ? "true" : ""}},
                        4);
        const std::string versions = json_object({{"timestamp", json_object(timestamp)}});
        const std::string list =
            json_object({{"endpoint", endpoint},
                         {"cursor", json_object({{cursor, json_object(cursor_settings)}})},
                         {"version", timestamp.empty() ? "" : versions},
                         {"policy", follows ? R"({"newest_seen": {"margin": "5m"}})" : ""},
                         {"columns", columns.empty() ? "" : json_object(columns, 4)}},
                        3);
        return json_object({{"api", json_object(api, 2)}, {"lists", json_object({{name, list}}, 2)}}, 1) +
               '\n';
    }
};

} // namespace pagewalk::detail::describing
