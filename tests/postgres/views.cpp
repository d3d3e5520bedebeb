#include "database.hpp"
#include "support/tree_suite.hpp"
#include "support/view_suite.hpp"

#include <fstream>
#include <sstream>

namespace postgres_views_test {
namespace {

using namespace check;

struct in_postgres : database {
    pagewalk::postgres_store store{url};
    pagewalk::sql_dialect dialect = pagewalk::sql_dialect::postgres;

    void describe(const std::string& columns) {
        mirror_list(*this, list_with("v", columns), "v", R"({"id":1,"a":2})");
    }
};

TEST_CASE_FIXTURE(in_postgres, "a PostgreSQL view shows the exact value, or NULL and a count") {
    shows_exact_values_or_null(*this);
}

TEST_CASE_FIXTURE(in_postgres, "a PostgreSQL view finds a member however its name is spelled") {
    finds_members_however_they_are_named(*this);
}

TEST_CASE_FIXTURE(in_postgres, "another list's rows do not break a PostgreSQL view") {
    is_not_broken_by_another_list(*this);
}

TEST_CASE_FIXTURE(in_postgres, "a PostgreSQL view takes nothing of the user's with it") {
    keeps_what_is_the_users(*this);
}

TEST_CASE_FIXTURE(in_postgres,
                  "a view keeps its grants and options when its columns change, and gains none") {
    describe(R"("id": "integer", "a": "text")");
    run("GRANT SELECT ON v TO pg_monitor WITH GRANT OPTION; GRANT SELECT (id) ON v TO PUBLIC; "
        "ALTER VIEW v SET (security_barrier); COMMENT ON COLUMN v.id IS 'mine'; "
        "ALTER DEFAULT PRIVILEGES IN SCHEMA " +
        schema + " GRANT SELECT ON TABLES TO pg_signal_backend");
    for (const char* columns : {R"("b": "text", "id": "integer", "a": "text")", R"("id": "text")"}) {
        describe(columns);
        CHECK(ask("has_table_privilege('pg_monitor', 'v', 'SELECT WITH GRANT OPTION')") == "true");
        CHECK(ask("has_column_privilege('pg_signal_backend', 'v', 'id', 'SELECT')") == "true");
        CHECK(ask("has_table_privilege('pg_signal_backend', 'v', 'SELECT')") == "false");
        CHECK(ask("SELECT reloptions FROM pg_class WHERE oid = 'v'::regclass") == "{security_barrier=true}");
        CHECK(ask("col_description('v'::regclass, 1)") == "mine");
    }
}

TEST_CASE_FIXTURE(in_postgres, "a column that a user's view reads is not taken from it") {
    describe(R"("id": "integer", "a": "text")");
    run("CREATE VIEW mine AS SELECT a FROM v; CREATE MATERIALIZED VIEW copy AS SELECT id FROM v");
    describe(R"("b": "text", "a": "text", "id": "integer")");
    is_error(failure([&] { return describe(R"("id": "integer")"), 0; }), error_kind::store, "stays as it is");
    CHECK(ask("SELECT a FROM mine") == "2");
}

TEST_CASE("a view reads in a database that has no encoding") {
    const database home;
    home.run("CREATE DATABASE " + home.schema + " ENCODING SQL_ASCII TEMPLATE template0");
    const std::string url = home.server + "?dbname=" + home.schema;
    struct {
        pagewalk::postgres_store store;
        pagewalk::sql_dialect dialect = pagewalk::sql_dialect::postgres;
    } plain{pagewalk::postgres_store(url)};
    const pagewalk::description described =
        mirror_list(plain, list_with("v", R"("id": "integer", "a": "text")"), "v",
                    R"({"id":1,"a":"\u010d"},{"id":2,"a":"č\u0041"})");
    CHECK(plain.store.count_misfits(described.select_misfits("v", plain.dialect)) ==
          std::map<std::string, std::uint64_t>{{"a", 1}});
}

TEST_CASE_FIXTURE(in_postgres, "a PostgreSQL view shows ancestors' values, and whose each row is") {
    shows_ancestors_and_owners(*this);
}

TEST_CASE_FIXTURE(in_postgres, "PostgreSQL keeps a tree through renames, deletions and interruptions") {
    for (unsigned seed = 0; seed < 3; ++seed)
        settles_after_any_history(store, seed);
    follows_renames(store);
}

TEST_CASE("a tree in PostgreSQL of each format goes on, for whoever could use it") {
    for (const std::string format : {"1", "2"}) {
        CAPTURE(format);
        database place;
        std::ostringstream dump;
        dump << std::ifstream("data/format-" + format + "/tree.sql").rdbuf();
        place.schema = "tree_" + format;
        place.url = place.server + "?options=-csearch_path%3D" + place.schema;
        place.run(dump.str() + "GRANT SELECT ON ALL TABLES IN SCHEMA " + place.schema + " TO pg_monitor");
        in_postgres db{place};
        goes_on_from_a_sample(db);
        CHECK(db.ask("has_table_privilege('pg_monitor', 'pagewalk_links', 'SELECT')") == "true");
        CHECK(db.ask("has_table_privilege('pg_monitor', 'pagewalk_links', 'INSERT')") == "false");
    }
}

} // namespace
} // namespace postgres_views_test
