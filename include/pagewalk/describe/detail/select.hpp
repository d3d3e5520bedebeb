#pragma once

#include <pagewalk/describe/detail/sources.hpp>

#include <algorithm>
#include <string>
#include <string_view>

// Writes the SQL that shows a list's stored rows as typed columns. Every name and value is quoted.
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

/// The SQL expression for the value at `pointer`: as JSON, or else a string's text.
inline std::string sql_value(std::string_view pointer, bool as_json, sql_dialect dialect) {
    std::string steps = dialect == sql_dialect::sqlite ? "$" : "";
    while (!pointer.empty()) {
        const std::string name = take_pointer_name(pointer);
        if (dialect == sql_dialect::postgres)
            steps += cat({steps.empty() ? "" : ", ", sql_text(name, dialect)});
        else if (name.find('"') != std::string::npos)
            fail(error_kind::bad_setting,
                 {"SQLite cannot make a column of a member with a quote in its name"});
        else
            steps += to_integer<unsigned>(name) ? cat({"[", name, "]"}) : cat({".\"", name, "\""});
    }
    if (dialect == sql_dialect::postgres)
        return cat({"(r.body ", as_json ? "#>" : "#>>", " ARRAY[", steps, "]::text[])"});
    const std::string path = sql_text(steps, dialect);
    if (!as_json)
        return cat({"json_extract(r.body, ", path, ")"});
    // Two paths give `[value,value]` with the value's own digits. SQLite has `->` only from 3.38.
    const std::string twice = cat({"json_extract(r.body, ", path, ", ", path, ")"});
    return cat({"nullif(substr(", twice, ", 2, (length(", twice, ") - 3) / 2), 'null')"});
}

inline std::string sqlite_column(const column& wanted) {
    const std::string value = sql_value(wanted.at, false, sql_dialect::sqlite);
    const std::string json = sql_value(wanted.at, true, sql_dialect::sqlite);
    switch (wanted.type) {
    case column_type::text: return cat({"CAST(", value, " AS TEXT)"});
    case column_type::integer: return cat({"CAST(nullif(", value, ", '') AS INTEGER)"});
    case column_type::real: return cat({"CAST(nullif(", value, ", '') AS REAL)"});
    // SQLite has no exact decimals, so the digits stay text.
    case column_type::decimal: return cat({"nullif(trim(", json, ", '\"'), '')"});
    case column_type::boolean: return cat({"(lower(nullif(", value, ", '')) IN ('1', 'true'))"});
    // SQLite reads an offset only as +hh:mm.
    case column_type::timestamp:
        return cat({"strftime('%Y-%m-%d %H:%M:%f', CASE WHEN ", value, " GLOB '*:*[+-][0-9][0-9]' THEN ",
                    value, " || ':00' WHEN ", value, " GLOB '*:*[+-][0-9][0-9][0-9][0-9]' THEN substr(",
                    value, ", 1, length(", value, ") - 2) || ':' || substr(", value, ", -2) ELSE ", value,
                    " END)"});
    case column_type::json: break;
    }
    return cat({json});
}

inline std::string postgres_column(const column& wanted) {
    const std::string value = sql_value(wanted.at, wanted.type == column_type::json, sql_dialect::postgres);
    const std::string present = cat({"nullif(", value, ", '')"});
    switch (wanted.type) {
    case column_type::integer: return cat({present, "::numeric::bigint"});
    case column_type::real: return cat({present, "::double precision"});
    case column_type::decimal: return cat({present, "::numeric"});
    case column_type::boolean: return cat({present, "::boolean"});
    // A text with no zone is in UTC, as it is for SQLite, and not in the session's zone.
    case column_type::timestamp:
        return cat({"CASE WHEN ", value, " ~ ':[0-9.]+ ?([-+][0-9:]+|[A-Za-z]+)$' THEN ", value,
                    "::timestamptz ELSE ", present, "::timestamp AT TIME ZONE 'UTC' END"});
    case column_type::text:
    case column_type::json: break;
    }
    return cat({value});
}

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

inline std::string select_of(const api_spec& all, const list_spec& list, sql_dialect dialect) {
    if (list.columns.empty())
        return {};
    const stream_id stream = stream_pattern(all, list);
    std::string columns;
    for (const column& each : list.columns) {
        columns += cat({columns.empty() ? "" : ",\n       ",
                        dialect == sql_dialect::sqlite ? sqlite_column(each) : postgres_column(each), " AS ",
                        sql_quoted(each.name, '"')});
    }
    return cat({"SELECT ", columns,
                "\nFROM pagewalk_rows r JOIN pagewalk_streams s ON s.id = r.stream\nWHERE ",
                sql_matches("api", stream.api, dialect), " AND ", sql_matches("scope", stream.scope, dialect),
                " AND ", sql_matches("resource", stream.resource, dialect, "/"), " AND ",
                sql_matches("filter", stream.filter, dialect, list.where.filter ? "" : "&")});
}

} // namespace pagewalk::detail::describing
