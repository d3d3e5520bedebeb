#pragma once

#include <pagewalk/describe/detail/spec.hpp>
#include <pagewalk/describe/detail/sql/text.hpp>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail::describing {

/// A column's SQL for PostgreSQL, over a JSON that `readable` has given an alias. No value makes it fail,
/// since a cast is reached only by a text that is known to pass. docs/descriptions.md has the rules.
class postgres_column {
public:
    postgres_column(const column& wanted, std::string_view alias)
        : type_(wanted.type), body_(cat({alias, ".body"})) {
        for (std::string_view rest = wanted.at; !rest.empty();)
            path_ += cat({path_.empty() ? "" : ", ", literal(take_pointer_name(rest))});
        path_ = cat({"ARRAY[", path_, "]::text[]"});
    }

    /// To follow the tables. The JSON operators fail on a whole body if one escape in it is no character
    /// of the database's, so the backslash of each such is replaced by `mark`. Byte 1 hides the others
    /// meanwhile.
    static std::string readable(std::string_view json, std::string_view alias) {
        const std::string hidden =
            cat({"replace(", json, "::text, ", literal(R"(\\)"), ", chr(1) || chr(1))"});
        const std::string with_pairs =
            cat({"regexp_replace(", hidden, ", ", literal(R"(\\(u[dD][89abAB]..)\\(u[dD][c-fC-F]))"),
                 ", chr(1) || ", literal(R"(\1)"), " || chr(1) || ", literal(R"(\2)"), ", 'g')"});
        const auto marked = [](std::string_view body, const char* escapes) {
            return cat({"replace(regexp_replace(", body, ", ", literal(cat({R"(\\(?=u(?:)", escapes, "))"})),
                        ", replace(", literal(mark), ", chr(92), chr(1)), 'g'), chr(1), chr(92))::json"});
        };
        return cat({"\nCROSS JOIN LATERAL (SELECT CASE WHEN strpos(", json, "::text, ", literal(R"(\u)"),
                    ") = 0 THEN ", json, " WHEN getdatabaseencoding() <> 'UTF8' THEN ",
                    marked(hidden, "0000|(?!00[0-7])"), " WHEN ", json, "::text !~ ",
                    literal(R"(\\u(?:0000|[dD][89a-fA-F]))"), " THEN ", json, " ELSE ",
                    marked(with_pairs, "0000|[dD][89a-fA-F]"), " END AS body OFFSET 0) ", alias});
    }

    /// The value's JSON as it was sent, or NULL if it is null or missing.
    [[nodiscard]] std::string json() const {
        return cat({"nullif(", unmarked(cat({"(", body_, " #> ", path_, ")::text"})), ", 'null')"});
    }

    [[nodiscard]] std::string value() const {
        switch (type_) {
        case column_type::text: return text();
        case column_type::integer:
            return number("n::bigint",
                          "n = trunc(n) AND n BETWEEN -9223372036854775808 AND 9223372036854775807");
        case column_type::real:
            return number("n::double precision", "n = 0 OR abs(n) >= 1e-307 AND abs(n) < 1e308 AND "
                                                 "(abs(n) <= 9007199254740992 OR t ~ '[.eE]')");
        case column_type::decimal: return number("n", "true");
        case column_type::boolean:
            return cat({"CASE lower(", trimmed_text(),
                        R"( COLLATE "C") WHEN 'true' THEN true WHEN '1' THEN true )",
                        "WHEN 'false' THEN false WHEN '0' THEN false END"});
        case column_type::timestamp: return timestamp();
        case column_type::json: break;
        }
        return cat({json(), "::json"});
    }

private:
    /// No server spells one character in two ways side by side.
    static constexpr std::string_view mark = R"(\u007F\u007f\u007F)";

    static std::string literal(std::string_view text) { return sql_text(text, sql_dialect::postgres); }
    static std::string unmarked(std::string_view json) {
        return cat({"replace(", json, ", ", literal(mark), ", chr(92))"});
    }
    static std::string evaluate(const std::vector<std::string>& steps, std::string_view result,
                                std::string_view condition) {
        return sql_steps(steps, result, condition, sql_dialect::postgres);
    }

    [[nodiscard]] std::string trimmed_text() const {
        return cat({"btrim(", body_, " #>> ", path_, ", ' ' || chr(9) || chr(10) || chr(13))"});
    }

    /// An object or array loses its white space, as it does in SQLite.
    [[nodiscard]] std::string text() const {
        return evaluate(
            {cat({body_, " #> ", path_, " AS j"})},
            cat({"CASE WHEN json_typeof(j) IN ('object', 'array') THEN regexp_replace(", unmarked("j::text"),
                 ", ", literal(R"(("(?:[^"\\]|\\.)*")|[ \t\n\r]+)"), ", ", literal(R"(\1)"),
                 ", 'g') WHEN strpos(j::text, ", literal(mark), ") = 0 THEN j #>> '{}' END"}),
            "j IS NOT NULL");
    }

    [[nodiscard]] std::string number(std::string_view result, std::string_view condition) const {
        return evaluate({cat({trimmed_text(), " AS t"}),
                         "CASE WHEN length(t) <= 400 AND t ~ '^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)"
                         "(?:[eE][-+]?[0-9]{1,3})?$' THEN t::numeric END AS n"},
                        result, condition);
    }

    /// A text with no zone is in UTC, and not in the session's zone. The cast would round a seventh digit.
    [[nodiscard]] std::string timestamp() const {
        return evaluate(
            {cat({"upper(", trimmed_text(), R"( COLLATE "C") AS t)"}),
             "CASE WHEN t !~ '^[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])(?:[T "
             "](?:[01][0-9]|2[0-3]):"
             "[0-5][0-9](?::[0-5][0-9](?:[.][0-9]+)?)? "
             "?(?:Z|UTC|[-+](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?)?)?$' "
             "OR t LIKE '0000%' THEN NULL "
             "WHEN extract(day FROM (left(t, 8) || '01')::date + (substr(t, 9, 2)::integer - 1)) <> "
             "substr(t, 9, 2)::integer THEN NULL "
             "WHEN length(t) = 10 THEN (t || ' 00:00Z')::timestamptz "
             "ELSE (regexp_replace(t, '(?<=[.][0-9]{6})[0-9]+', '') || "
             "CASE WHEN substr(t, 17) ~ '[-+ZC]' THEN '' ELSE 'Z' END)::timestamptz END AS utc"},
            "utc", "utc >= '0001-01-01 00:00Z' AND utc <= '9999-12-31 23:59:59.999999Z'");
    }

    column_type type_;
    std::string body_;
    std::string path_;
};

} // namespace pagewalk::detail::describing
