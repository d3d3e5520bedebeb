#pragma once

#include "require.hpp"

#include <pagewalk/describe/description.hpp>
#include <pagewalk/formats/csv.hpp>
#include <pagewalk/formats/xml.hpp>

#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace fuzz {

inline std::string replacing(std::string_view text, char unsafe, std::string_view safe) {
    std::string out;
    for (const char c : text)
        out += c == unsafe ? safe : std::string_view(&c, 1);
    return out;
}

/// Nothing if the body is refused, which must be as a bad reply or by a limit.
inline std::optional<std::string> decoded(const pagewalk::body_decoder& decode, std::string_view body) {
    std::optional<std::string> json;
    const auto refused = refusal([&] { json = decode(body, ""); });
    require(json || refused == pagewalk::error_kind::bad_reply || refused == pagewalk::error_kind::limit,
            "a refusal is a bad_reply or a limit");
    return json;
}

inline void csv(std::string_view input) {
    const bool passed_on = input.find_first_of("{<") != std::string_view::npos;
    if (const auto json = decoded(pagewalk::csv(), input); json && !json->empty() && !passed_on) {
        const auto rows = nlohmann::json::parse(*json);
        for (const auto& row : rows)
            require(row.size() == rows.front().size(), "every row has every column");
    }
    const std::string quoted = "id,v\n1,\"" + replacing(input, '"', "\"\"") + "\"";
    const auto json = decoded(pagewalk::csv(), quoted);
    require(json.has_value() == pagewalk::detail::is_utf8(input), "any text can be quoted");
    require(!json || nlohmann::json::parse(*json).at(0).at("v").get<std::string>() == input, "and survives");
    require(!decoded(pagewalk::csv(), quoted.substr(0, quoted.size() - 1)), "a cut inside quotes is seen");
}

inline void xml(std::string_view input) {
    const pagewalk::body_decoder decode = pagewalk::xml({"row"});
    if (const auto json = decoded(decode, input))
        require(nlohmann::json::parse(*json).size() == 1, "a document is JSON with one root");
    const std::string escaped =
        "<a>" + replacing(replacing(replacing(input, '&', "&amp;"), '<', "&lt;"), '\r', "&#13;") + "</a>";
    const auto json = decoded(decode, escaped);
    require(!json || nlohmann::json::parse(*json).at("a").get<std::string>() == input, "any text survives");
    require(!decoded(decode, escaped.substr(0, pagewalk::detail::hash_bytes(input) % escaped.size())),
            "a cut is seen");
}

inline void description(std::string_view input) {
    // A secret's file could be any file at all.
    if (input.find("file") != std::string_view::npos || input.find("\\u") != std::string_view::npos)
        return;
    const auto refused = refusal([&] {
        const pagewalk::description described(
            input, {}, {.environment = [](const std::string&) { return "sesame"; }, .xml = pagewalk::xml});
        for (const std::string& name : described.names()) {
            for (const auto dialect : {pagewalk::sql_dialect::sqlite, pagewalk::sql_dialect::postgres})
                require(!described.select(name, dialect).empty() ||
                            described.select_misfits(name, dialect).empty(),
                        "only a view has misfits");
        }
    });
    require(!refused || refused == pagewalk::error_kind::bad_setting, "a refusal is a bad_setting");
}

} // namespace fuzz
