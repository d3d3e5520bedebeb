#pragma once

#include <pagewalk/core/detail/text.hpp>
#include <pagewalk/describe/settings.hpp>

#include <string>
#include <string_view>
#include <vector>

// What the SQL of both dialects is made of. Every name and value is quoted.
namespace pagewalk::detail::describing {

/// `text` between two `quote`s, which are doubled inside.
inline std::string sql_quoted(std::string_view text, char quote) {
    std::string out(1, quote);
    for (const char c : text)
        out.append(c == quote ? 2 : 1, c);
    return out + quote;
}

inline std::string sql_text(std::string_view text, sql_dialect dialect) {
    std::string literal = sql_quoted(text, '\'');
    if (dialect == sql_dialect::sqlite || text.find('\\') == std::string_view::npos)
        return literal;
    // The only form whose backslashes do not depend on the server's settings.
    std::string out = "E";
    for (const char c : literal)
        out.append(c == '\\' ? 2 : 1, c);
    return out;
}

/// An expression in steps. Each is a list of `value AS name`, whose names the later ones may use. The value
/// is NULL unless `condition` holds. The offsets keep a planner from copying a step into each of its uses.
inline std::string sql_steps(const std::vector<std::string>& steps, std::string_view value,
                             std::string_view condition, sql_dialect dialect) {
    std::string with;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        with += cat({i == 0 ? "" : ", ", "s", i, " AS (SELECT ", i == 0 ? "" : "*, ", steps[i],
                     i == 0 ? "" : cat({" FROM s", i - 1}), dialect == sql_dialect::sqlite ? " LIMIT 1" : "",
                     " OFFSET 0)"});
    }
    return cat({"(WITH ", with, " SELECT CASE WHEN ", condition, " THEN ", value, " END FROM s",
                steps.size() - 1, ")"});
}

} // namespace pagewalk::detail::describing
