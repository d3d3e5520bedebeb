#pragma once

#include "replies.hpp"

#include <pagewalk/describe/description.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// One table of values for the typed views of both databases. A `Database` has a `store`, a `dialect`,
// `run(sql)`, and `ask(sql)`, which gives a query's one value as text.
namespace check {

struct typed_value {
    std::string type;
    std::string json;
    std::optional<std::string> shown{}; ///< Nothing if it does not fit. A timestamp is shown in UTC.
};

inline std::vector<typed_value> typed_values() {
    std::vector<typed_value> all{
        {"text", "12345678901234567890", "12345678901234567890"},
        {"text", "19.90", "19.90"},
        {"text", "true", "true"},
        {"text", R"("")", ""},
        {"text", R"(" \u010d\"\\u0000\uD83D\ude00 ")", " č\"\\u0000😀 "},
        {"text", R"({ "a b" : [1.0, "\" \u0000"] })", R"({"a b":[1.0,"\" \u0000"]})"},
        {"integer", "-9223372036854775808", "-9223372036854775808"},
        {"integer", R"("9223372036854775807")", "9223372036854775807"},
        {"integer", "9007199254740993.0", "9007199254740993"},
        {"integer", R"(" +007\n")", "7"},
        {"integer", "-1.20E+3", "-1200"},
        {"integer", "1200e-2", "12"},
        {"integer", "0.005e3", "5"},
        {"integer", "-0.0", "0"},
        {"real", "0.1", "0.1"},
        {"real", "7", "7"},
        {"real", "0", "0"},
        {"real", R"("-.5")", "-0.5"},
        {"real", R"("12.")", "12"},
        {"real", "1E300", "1e300"},
        {"real", "9007199254740992", "9007199254740992"},
        {"decimal", "19.90", "19.90"},
        {"decimal", R"("-123456789012345678901234567890.5")", "-123456789012345678901234567890.5"},
        {"boolean", "true", "1"},
        {"boolean", R"("1")", "1"},
        {"boolean", R"(" False")", "0"},
        {"boolean", "0", "0"},
        {"timestamp", R"("2031-02-28T01:00:00+02:00")", "2031-02-27 23:00:00.000"},
        {"timestamp", R"("2031-02-28t23:59:59.9999999z")", "2031-02-28 23:59:59.999999"},
        {"timestamp", R"("2031-02-28 01:00:00.5 -0330")", "2031-02-28 04:30:00.500"},
        {"timestamp", R"("2031-02-28T01:00+14")", "2031-02-27 11:00:00.000"},
        {"timestamp", R"("2031-02-28T01:00")", "2031-02-28 01:00:00.000"},
        {"timestamp", R"("2031-02-28 01:00:00 UTC")", "2031-02-28 01:00:00.000"},
        {"timestamp", R"("2032-02-29")", "2032-02-29 00:00:00.000"},
        {"timestamp", R"("0001-01-01T00:00:00Z")", "0001-01-01 00:00:00.000"},
        {"timestamp", R"("9999-12-31T23:59:59.9999Z")", "9999-12-31 23:59:59.9999"},
        {"json", R"(["\u0000","\ud83d",1.0])", R"(["\u0000","\ud83d",1.0])"},
    };
    const auto misfits = [&all](const char* type, std::initializer_list<std::string> values) {
        for (const std::string& json : values)
            all.push_back({type, json});
    };
    misfits("text", {R"("a\u0000b")", R"("\ud83d")", R"("\ude00")", R"("\\\uD83D\u0041")"});
    for (const char* type : {"integer", "real", "decimal"})
        misfits(type, {R"("12,50")", R"("n/a")",      R"("1 200")", R"("12abc")", R"("1.2.3")",
                       R"("1e")",    R"("1e+")",      R"("1e5e5")", R"("--1")",   R"(".")",
                       R"("NaN")",   R"("Infinity")", R"("0x10")",  R"("1_000")", R"("1\u00002")",
                       R"("١")",     "1e99999",       "true",       "[1]",        std::string(500, '1')});
    misfits("integer", {"10.5", "18446744073709551615", "9223372036854775808", "-9223372036854775809", "1e19",
                        "1.0000000000000000001", "1e-1"});
    misfits("real", {"1e400", "1e-400", "9007199254740993"});
    misfits("boolean", {R"("yes")", R"("t")", "2", "{}"});
    misfits("timestamp", {"45000",
                          R"("09:30")",
                          R"("now")",
                          R"("01.02.2031")",
                          R"("infinity")",
                          R"("2031-02-29")",
                          R"("2031-13-01")",
                          R"("2031-02-00")",
                          R"("0000-01-01")",
                          R"("2031-02-28T24:00:00Z")",
                          R"("2031-02-28T01:60")",
                          R"("2031-02-28T01:00:60Z")",
                          R"("2031-02-28T01:00.5")",
                          R"("2031-02-28T01:00:00.Z")",
                          R"("2031-02-28T01:00:0")",
                          R"("2031-02-28T01:00:00+15:00")",
                          R"("2031-02-28T01:00:00 EST")",
                          R"("2031-02-28T01")",
                          R"("2031-02-28Z")",
                          R"("0001-01-01T00:00:00+01:00")",
                          R"("9999-12-31T23:00:00-02:00")"});
    return all;
}

/// Describes `lists`, each of which the server answers with `rows`, and keeps the one that is named.
template <class Database>
pagewalk::description mirror_list(Database& db, const std::string& lists, const std::string& name,
                                  const std::string& rows) {
    const pagewalk::description described(R"({"api": {"base_url": ")" + base_url + R"("}, "lists": {)" +
                                              lists + "}}",
                                          always(ok('[' + rows + ']')));
    db.store.define_view(name, described.select(name, db.dialect));
    pagewalk::sync(described.source(name), db.store, on_virtual_time());
    return described;
}

inline std::string list_with(const std::string& name, const std::string& columns) {
    return '"' + name + R"(": {"endpoint": {"path": ")" + name +
           R"("}, "cursor": {"single_page": {}}, "columns": {)" + columns + "}}";
}

template <class Database>
void shows_exact_values_or_null(Database& db) {
    const std::vector<typed_value> all = typed_values();
    std::string rows = R"({"id":-1,"text":null,"integer":"","real":" ","boolean":null,"json":null})";
    std::map<std::string, std::uint64_t> misfits;
    for (std::size_t id = 0; id < all.size(); ++id) {
        // Each value also stands under a name with an escape, beside what PostgreSQL cannot decode.
        const std::string& type = all[id].type;
        const std::string escaped =
            "\\u00" + pagewalk::detail::to_hex(static_cast<unsigned char>(type[0])).substr(14);
        rows += pagewalk::detail::cat({R"(,{"id":)", 2 * id, ",\"", type, "\":", all[id].json, R"(},{"id":)",
                                       (2 * id) + 1, R"(,"\u0000":"\ud83d",")", escaped, type.substr(1),
                                       "\":", all[id].json, "}"});
        if (!all[id].shown)
            misfits[type] += 2;
    }
    const pagewalk::description described = mirror_list(
        db, list_with("v", R"("id": "integer", "text": "text", "integer": "integer", "real": "real",
                        "decimal": "decimal", "boolean": "boolean", "timestamp": "timestamp", "json": "json")"),
        "v", rows);
    CHECK(db.store.count_misfits(described.select_misfits("v", db.dialect)) == misfits);
    CHECK(db.ask(R"(SELECT count(*) FROM v WHERE id = -1 AND "text" IS NULL AND "integer" IS NULL AND
                    "real" IS NULL AND "boolean" IS NULL AND "timestamp" IS NULL AND "json" IS NULL)") ==
          "1");

    db.run("CREATE TABLE shown AS SELECT * FROM v");
    const bool is_postgres = db.dialect == pagewalk::sql_dialect::postgres;
    for (std::size_t id = 0; id < all.size(); ++id) {
        const typed_value& each = all[id];
        const bool as_text = each.type == "decimal" || each.type == "json";
        const std::string column = as_text ? "CAST(\"" + each.type + "\" AS text)" : '"' + each.type + '"';
        const std::string test = pagewalk::detail::cat(
            {column, each.shown ? " = '" : " IS NULL", each.shown.value_or(""),
             each.shown && is_postgres && each.type == "timestamp" ? "Z" : "", each.shown ? "'" : ""});
        CAPTURE(each.json);
        CAPTURE(test);
        CHECK(db.ask(pagewalk::detail::cat({"SELECT count(*) FROM shown WHERE id IN (", 2 * id, ", ",
                                            (2 * id) + 1, ") AND ", test})) == "2");
    }
}

template <class Database>
void finds_members_however_they_are_named(Database& db) {
    mirror_list(
        db, list_with("v", R"("količina": "integer", "deep": {"at": "/a~1b/0/7/č.d"}, "odd": {"at": "/"})"),
        "v",
        R"({"id":1,"koli\u010dina":5,"\"":0,"a\/b":[{"7":{"\u010D.d":"x"}}],"":"y"},{"id":2,"a/b":"\n"})");
    CHECK(db.ask(R"(SELECT max("količina" || deep || odd) || count(*) || count(deep) FROM v)") == "5xy21");
}

template <class Database>
void is_not_broken_by_another_list(Database& db) {
    std::string named = R"({"id":"x"})";
    std::string numbered = R"({"id":0})";
    for (int i = 1; i < 50; ++i) {
        named += R"(,{"id":"x)" + std::to_string(i) + "\"}";
        numbered += R"(,{"id":)" + std::to_string(i) + '}';
    }
    mirror_list(db, list_with("named", R"("id": "text")"), "named", named);
    mirror_list(db, list_with("numbered", R"("id": "integer")"), "numbered", numbered);
    db.run("ANALYZE");
    CHECK(db.ask("SELECT id FROM numbered WHERE id = 7") == "7");
}

template <class Database>
void keeps_what_is_the_users(Database& db) {
    const auto with_columns = [&db](const std::string& name, const std::string& columns) {
        return mirror_list(db, list_with(name, columns), name, R"({"id":1,"a":2,"b":3})");
    };
    // As release 0.2 made it.
    const std::string old =
        "CREATE VIEW \"v\" AS SELECT CAST(1 AS bigint) AS \"id\"\nFROM pagewalk_rows r JOIN "
        "pagewalk_streams s ON s.id = r.stream\nWHERE s.api = ''";
    db.run(old);
    if (db.dialect == pagewalk::sql_dialect::postgres)
        db.run("COMMENT ON VIEW v IS $$" + old + "$$");
    db.run("CREATE VIEW mine AS SELECT id FROM v; CREATE VIEW above AS SELECT id + 1 AS id FROM mine");
    for (const char* columns :
         {R"("a": "text", "id": "integer")", R"("id": "integer", "b": "text", "a": "real")",
          R"("id": "integer", "b": "integer")"}) {
        const pagewalk::description described = with_columns("v", columns);
        CHECK(db.ask("SELECT id FROM above") == "2");
        CHECK(!db.store.define_view("v", described.select("v", db.dialect)));
    }
    CHECK(db.ask("SELECT b + 1 FROM v") == "4");

    db.run("CREATE VIEW own AS SELECT count(*) AS n FROM pagewalk_rows r");
    is_error(failure([&] { return with_columns("own", R"("id": "text")"); }), error_kind::store,
             "of its own");
    CHECK(db.ask("SELECT n FROM own") == "1");

    const std::string stem = db.dialect == pagewalk::sql_dialect::postgres ? std::string(63, 'n') : "";
    const std::string first = stem + "Items";
    const std::string second = stem + "items";
    with_columns(first, R"("id": "text")");
    is_error(failure([&] { return with_columns(second, R"("id": "text")"); }), error_kind::store,
             "cannot tell");
    is_error(failure([&] {
                 return mirror_list(
                     db, list_with(first, R"("id": "text")") + ',' + list_with(second, R"("id": "text")"),
                     first, "");
             }),
             error_kind::bad_setting, "cannot tell the lists");
    is_error(
        failure([&] { return with_columns("w", '"' + first + R"(": "text", ")" + second + R"(": "text")"); }),
        error_kind::bad_setting, "cannot tell the columns");
}

} // namespace check
