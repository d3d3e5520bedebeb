#pragma once

#include <pagewalk/describe/detail/spec.hpp>
#include <pagewalk/describe/detail/sql/text.hpp>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail::describing {

/// A column's SQL for SQLite, over the JSON that `body` gives. SQLite's casts and dates make something of any
/// text, so the syntax is checked here, with only what every client has. docs/descriptions.md has the rules.
class sqlite_column {
public:
    sqlite_column(const column& wanted, std::string body) : type_(wanted.type), body_(std::move(body)) {
        std::string usual = "$";
        std::string from;
        std::string where;
        std::string path = "'$'";
        bool has_index = false;
        std::size_t depth = 0;
        for (std::string_view rest = wanted.at; !rest.empty(); ++depth) {
            const std::string name = take_pointer_name(rest);
            if (name.find('"') != std::string::npos || depth == 32)
                fail(error_kind::bad_setting, {"SQLite cannot make a column of a member with a quote in its "
                                               "name, or of one more than 32 levels deep"});
            const auto index = to_integer<unsigned>(name);
            has_index = has_index || index;
            usual += index ? cat({"[", name, "]"}) : cat({".\"", name, "\""});
            from += cat({depth == 0 ? "" : " CROSS JOIN ", "json_each(", body_, ", ", path, ") e", depth});
            where += cat({depth == 0 ? "" : " AND ", "e", depth, ".key || '' = ", literal(name)});
            path = cat({"e", depth, ".fullkey"});
        }
        path_ = usual_path_ = literal(usual);
        // A path matches a name only as it is spelled, escapes and all, and digits only as an index.
        if (depth > 0)
            path_ = cat({"coalesce(CASE WHEN json_type(", body_, ", ", usual_path_, ") IS NULL",
                         has_index ? "" : cat({" AND instr(", body_, R"(, '\'))"}), " THEN (SELECT ", path,
                         " FROM ", from, " WHERE ", where, ") END, ", usual_path_, ")"});
    }

    /// The value's JSON as it was sent, or NULL if it is null or missing.
    [[nodiscard]] std::string json() const { return evaluate({}, json_at("path"), "1"); }

    [[nodiscard]] std::string value() const {
        switch (type_) {
        case column_type::text:
            return cast(plainly("'text'", cat({"instr(", body_, R"(, '\u') = 0)"}), text()), "TEXT");
        case column_type::integer:
            return cast(plainly("'integer'", cat({"typeof(", usual_value(), ") = 'integer'"}), integer()),
                        "INTEGER");
        case column_type::real:
            return cast(plainly("'integer', 'real'",
                                cat({"abs(1.0 * ", usual_value(), ") BETWEEN 1e-9 AND 1e15"}), real()),
                        "REAL");
        case column_type::decimal: return number({}, "t", "1"); // SQLite has no exact decimals.
        case column_type::boolean:
            return cast(evaluate({trimmed_text()}, "lower(t) IN ('true', '1')",
                                 "lower(t) IN ('true', '1', 'false', '0')"),
                        "INTEGER");
        case column_type::timestamp: return timestamp();
        case column_type::json: break;
        }
        return json();
    }

private:
    static std::string literal(std::string_view text) { return sql_text(text, sql_dialect::sqlite); }
    static std::string cast(std::string_view value, const char* type) {
        return cat({"CAST(", value, " AS ", type, ")"});
    }

    /// Two paths give `[value,value]` with the value's own digits. SQLite has `->` only from 3.38.
    [[nodiscard]] std::string json_at(std::string_view path) const {
        const std::string twice = cat({"json_extract(", body_, ", ", path, ", ", path, ")"});
        return cat({"nullif(substr(", twice, ", 2, (length(", twice, ") - 3) / 2), 'null')"});
    }

    /// `t`: a string's text or any other value's JSON, without the white space round it.
    [[nodiscard]] std::string trimmed_text() const {
        return cat({"CASE WHEN json_type(", body_, ", path) IS NOT 'text' THEN ", json_at("path"),
                    " WHEN instr(", body_, R"(, '\u0000') = 0 OR instr()", json_at("path"),
                    R"(, '\u0000') = 0)", " THEN trim(json_extract(", body_,
                    ", path), char(32, 9, 10, 13)) END AS t"});
    }

    [[nodiscard]] std::string evaluate(std::vector<std::string> steps, std::string_view result,
                                       std::string_view condition) const {
        steps.insert(steps.begin(), cat({path_, " AS path"}));
        return sql_steps(steps, result, condition, sql_dialect::sqlite);
    }

    [[nodiscard]] std::string usual_value() const {
        return cat({"json_extract(", body_, ", ", usual_path_, ")"});
    }

    /// The short way, for a value that SQLite itself reads rightly.
    [[nodiscard]] std::string plainly(const char* types, std::string_view condition,
                                      std::string_view otherwise) const {
        return cat({"CASE WHEN json_type(", body_, ", ", usual_path_, ") IN (", types, ") AND ", condition,
                    " THEN ", usual_value(), " ELSE ", otherwise, " END"});
    }

    /// A string with NUL or half a surrogate pair is no text. In `halves`, byte 1 begins a first half and 2 a
    /// second.
    [[nodiscard]] std::string text() const {
        const auto marked = [](std::string marking, std::string_view digits, int mark) {
            for (const char digit : digits)
                marking = cat(
                    {"replace(", marking, R"(, '\ud)", std::string_view(&digit, 1), "', char(", mark, "))"});
            return marking;
        };
        return evaluate({cat({json_at("path"), " AS j"}),
                         cat({marked(R"(replace(lower(j), '\\', 'x'))", "89ab", 1), " AS firsts"}),
                         cat({"'xxx' || ", marked("firsts", "cdef", 2), " AS halves"})},
                        cat({R"(CASE WHEN j GLOB '"*' THEN json_extract()", body_, ", path) ELSE j END"}),
                        R"(j NOT GLOB '"*' OR (instr(halves, '\u0000') = 0 AND )"
                        "halves NOT GLOB '*' || char(1) || '??[^' || char(2) || ']*' AND "
                        "halves NOT GLOB '*[^' || char(1) || ']?\?' || char(2) || '*')");
    }

    /// Of a text that is a number: it is `0.digits` times ten to the power of `point`.
    [[nodiscard]] std::string number(std::string_view last_step, std::string_view result,
                                     std::string_view condition) const {
        std::vector<std::string> steps{
            trimmed_text(), "lower(substr(t, 1 + (t GLOB '[-+]*'))) AS u",
            "substr(u, 1, instr(u || 'e', 'e') - 1) AS m, "
            "CASE WHEN instr(u, 'e') THEN substr(u, instr(u, 'e') + 1) ELSE '0' END AS e",
            "trim(replace(m, '.', ''), '0') AS digits, instr(m || '.', '.') - 1 + e - "
            "length(replace(m, '.', '')) + length(ltrim(replace(m, '.', ''), '0')) AS point"};
        if (!last_step.empty())
            steps.emplace_back(last_step);
        return evaluate(
            std::move(steps), result,
            cat({"length(t) <= 400 AND m GLOB '*[0-9]*' AND m NOT GLOB '*[^0-9.]*' AND "
                 "m NOT GLOB '*.*.*' AND e GLOB '[-+0-9]*' AND substr(e, 2) NOT GLOB '*[^0-9]*' AND "
                 "length(ltrim(e, '-+')) BETWEEN 1 AND 3 AND (",
                 condition, ")"}));
    }

    [[nodiscard]] std::string integer() const {
        return number("CASE WHEN digits = '' THEN '0' WHEN point BETWEEN length(digits) AND 19 THEN "
                      "CASE WHEN t GLOB '-*' THEN '-' ELSE '' END || "
                      "substr(digits || '000000000000000000', 1, point) END AS whole",
                      "whole", "CAST(whole AS INTEGER) || '' = whole");
    }

    [[nodiscard]] std::string real() const {
        return number({}, "t",
                      "digits = '' OR point BETWEEN -306 AND 308 AND (u GLOB '*[.e]*' OR point < 16 OR "
                      "point = 16 AND digits <= '9007199254740992')");
    }

    [[nodiscard]] std::string timestamp() const {
        return evaluate(
            {trimmed_text(),
             cat({"substr(t, 1, 10) AS day, upper(CASE WHEN length(t) = 10 THEN 'T00:00' ",
                  "WHEN substr(t, 17, 1) = '.' THEN NULL WHEN substr(t, 17, 1) = ':' THEN substr(t, 11, 9) ",
                  "ELSE substr(t, 11, 6) END) AS clock"}),
             "substr(t, 11 + length(clock)) AS tail",
             "CASE WHEN tail GLOB '.[0-9]*' THEN ltrim(substr(tail, 2), '0123456789') ELSE tail END AS rest",
             cat({"substr(substr(tail, 2, max(length(tail) - length(rest) - 1, 0)) || '000000', 1, 6) ",
                  "AS fraction, upper(substr(rest, 1 + (rest GLOB ' *'))) AS zone"}),
             cat({"datetime(day || ' ' || substr(clock, 2) || CASE WHEN zone IN ('', 'Z', 'UTC') THEN 'Z' ",
                  "WHEN zone GLOB '[-+][01][0-9]' THEN zone || ':00' ",
                  "WHEN zone GLOB '[-+][01][0-9][0-5][0-9]' OR zone GLOB '[-+][01][0-9]:[0-5][0-9]' ",
                  "THEN substr(zone, 1, 3) || ':' || substr(zone, -2) END, '+0 days') AS utc"})},
            "utc || '.' || substr(fraction, 1, 3) || rtrim(substr(fraction, 4), '0')",
            "date(day, '+0 days') = day AND day >= '0001' AND utc >= '0001' AND substr(clock, 2) < '24' AND "
            "clock GLOB '[T ][0-9][0-9]:[0-9][0-9]*' AND "
            "(length(clock) = 6 OR clock GLOB '??????:[0-5][0-9]')");
    }

    column_type type_;
    std::string body_;
    std::string usual_path_; // Right unless a name is sent with escapes, or is all digits.
    std::string path_;
};

} // namespace pagewalk::detail::describing
