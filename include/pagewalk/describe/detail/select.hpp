#pragma once

#include <pagewalk/describe/detail/sources.hpp>
#include <pagewalk/describe/detail/sql/postgres_columns.hpp>
#include <pagewalk/describe/detail/sql/sqlite_columns.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

// Writes the SQL that shows a list's stored rows as typed columns.
namespace pagewalk::detail::describing {

/// Tests one part of a stream's name, in which `any_parent` stands for any text without `separator`.
inline std::string sql_matches(std::string_view part, std::string_view text, sql_dialect dialect,
                               std::string_view separator = {}) {
    if (text.find(any_parent) == std::string_view::npos)
        return cat({"s.", part, " = ", sql_text(text, dialect)});
    const std::string as_many =
        separator.empty() ? ""
                          : cat({" AND length(s.", part, ") - length(replace(s.", part, ", '", separator,
                                 "', '')) = ", std::count(text.begin(), text.end(), separator.front())});
    std::string pattern;
    while (!text.empty()) {
        const bool wild = text.starts_with(any_parent);
        const bool special = std::string_view("%_!").find(text.front()) != std::string_view::npos;
        pattern += wild ? "%" : cat({special ? "!" : "", text.substr(0, 1)});
        text.remove_prefix(wild ? any_parent.size() : 1);
    }
    return cat({"s.", part, " LIKE ", sql_text(pattern, dialect), " ESCAPE '!'", as_many});
}

/// The name of the list's stream, with `any_parent` for what differs from one parent to the next.
inline stream_id stream_pattern(const api_spec& all, const list_spec& list) {
    stream_id stream = feed_of(all, list, list.parent.empty() ? parent_values() : any_parent_value).stream();
    // A body's hash ends the name.
    if (!list.parent.empty() && !list.where.filter && list.where.body.find("{/") != std::string::npos)
        stream.filter = cat({stream.filter.substr(0, stream.filter.rfind('=') + 1), any_parent});
    return stream;
}

/// What is left of a name once the database has it. PostgreSQL keeps whole characters within 63 bytes.
inline std::string sql_identity(std::string_view name, sql_dialect dialect) {
    return dialect == sql_dialect::sqlite ? lowered(name) : std::string(whole_characters(name, 63));
}

inline void require_told_apart(const char* what, std::string_view name, std::string_view other,
                               sql_dialect dialect) {
    if (name != other && sql_identity(name, dialect) == sql_identity(other, dialect))
        fail(error_kind::bad_setting,
             {dialect == sql_dialect::sqlite ? "SQLite ignores the case of names"
                                             : "PostgreSQL cuts names at 63 bytes",
              ", so it cannot tell the ", what, " \"", name, "\" and \"", other, "\" apart; rename one"});
}

/// A `SELECT` from the list's rows of `expression(column, value, json)` for each column, unless that is
/// empty.
template <class Expression>
std::string select_with(const api_spec& all, const list_spec& list, sql_dialect dialect,
                        Expression expression) {
    std::string columns;
    std::map<std::string, std::string_view> names;
    for (const column& each : list.columns) {
        require_told_apart("columns",
                           names.try_emplace(sql_identity(each.name, dialect), each.name).first->second,
                           each.name, dialect);
        const auto of = [&](const auto& sql) { return expression(each, sql.value(), sql.json()); };
        const std::string made =
            dialect == sql_dialect::sqlite ? of(sqlite_column(each)) : of(postgres_column(each));
        if (!made.empty())
            columns += cat({columns.empty() ? "" : ",\n       ", made, " AS ", sql_quoted(each.name, '"')});
    }
    if (columns.empty())
        return {};
    const stream_id stream = stream_pattern(all, list);
    return cat({"SELECT ", columns, "\nFROM pagewalk_rows AS r JOIN pagewalk_streams AS s ON s.id = r.stream",
                dialect == sql_dialect::postgres ? postgres_column::readable_rows() : "", "\nWHERE ",
                sql_matches("api", stream.api, dialect), " AND ", sql_matches("scope", stream.scope, dialect),
                " AND ", sql_matches("resource", stream.resource, dialect, "/"), " AND ",
                sql_matches("filter", stream.filter, dialect, list.where.filter ? "" : "&")});
}

inline std::string select_of(const api_spec& all, const list_spec& list, sql_dialect dialect) {
    for (const list_spec& other : all.lists) {
        if (!list.columns.empty() && !other.columns.empty())
            require_told_apart("lists", list.name, other.name, dialect);
    }
    return select_with(all, list, dialect,
                       [](const column&, std::string value, const std::string& /*json*/) { return value; });
}

/// A blank string is how CSV and XML leave a value out.
inline std::string misfits_of(const api_spec& all, const list_spec& list, sql_dialect dialect) {
    return select_with(all, list, dialect,
                       [](const column& each, const std::string& value, const std::string& json) {
                           return each.type == column_type::json
                                      ? std::string()
                                      : cat({"count(CASE WHEN ", value, " IS NULL THEN nullif(replace(", json,
                                             R"(, ' ', ''), '""') END))"});
                       });
}

} // namespace pagewalk::detail::describing
