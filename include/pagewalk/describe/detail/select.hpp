#pragma once

#include <pagewalk/describe/detail/sources.hpp>
#include <pagewalk/describe/detail/sql/postgres_columns.hpp>
#include <pagewalk/describe/detail/sql/sqlite_columns.hpp>
#include <pagewalk/describe/detail/sql/view_tables.hpp>

#include <map>
#include <string>
#include <string_view>

// Writes the SQL that shows a list's stored rows as typed columns.
namespace pagewalk::detail::describing {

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

/// Names that either database cannot tell apart agree in this.
inline std::string rough_identity(std::string_view name) {
    return lowered(whole_characters(name, 63));
}

/// A `SELECT` from the list's rows of `expression(column, value, json)` for each column, unless that is
/// empty.
template <class Expression>
std::string select_with(const api_spec& all, const list_spec& list, sql_dialect dialect, bool with_owners,
                        Expression expression) {
    view_tables tables(all, list, dialect);
    std::string columns;
    std::map<std::string, std::string_view> names;
    std::map<std::string, std::string> readable; // In PostgreSQL, each JSON's alias once it is safe to read.
    for (const column& each : list.columns) {
        require_told_apart("columns",
                           names.try_emplace(sql_identity(each.name, dialect), each.name).first->second,
                           each.name, dialect);
        const std::string json = tables.json_of(each);
        const auto of = [&](const auto& sql) { return expression(each, sql.value(), sql.json()); };
        const std::string made =
            dialect == sql_dialect::sqlite
                ? of(sqlite_column(each, json))
                : of(postgres_column(each,
                                     readable.try_emplace(json, cat({"b", readable.size()})).first->second));
        if (!made.empty())
            columns += cat({columns.empty() ? "" : ",\n       ", made, " AS ", sql_quoted(each.name, '"')});
    }
    if (columns.empty())
        return {};
    std::string laterals;
    for (const auto& [json, alias] : readable)
        laterals += postgres_column::readable(json, alias);
    return cat({"SELECT ", columns, with_owners ? tables.owners() : "", tables.sql(laterals)});
}

inline std::string select_of(const api_spec& all, const list_spec& list, sql_dialect dialect) {
    for (auto [other, end] = all.views.equal_range(rough_identity(list.name));
         !list.columns.empty() && other != end; ++other)
        require_told_apart("lists", list.name, all.lists[other->second].name, dialect);
    return select_with(all, list, dialect, true,
                       [](const column&, std::string value, const std::string& /*json*/) { return value; });
}

/// A blank string is how CSV and XML leave a value out.
inline std::string misfits_of(const api_spec& all, const list_spec& list, sql_dialect dialect) {
    return select_with(all, list, dialect, false,
                       [](const column& each, const std::string& value, const std::string& json) {
                           return each.type == column_type::json
                                      ? std::string()
                                      : cat({"count(CASE WHEN ", value, " IS NULL THEN nullif(replace(", json,
                                             R"(, ' ', ''), '""') END))"});
                       });
}

} // namespace pagewalk::detail::describing
