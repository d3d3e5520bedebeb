#include "support/tree_suite.hpp"
#include "support/view_suite.hpp"

#include <pagewalk/store/sqlite.hpp>

namespace sqlite_views_test {
namespace {

using namespace check;

/// The queries go through a connection of their own, as a user's do.
struct in_sqlite {
    folder home{};
    std::string file = home / "mirror.db";
    pagewalk::sqlite_store store{file};
    pagewalk::sql_dialect dialect = pagewalk::sql_dialect::sqlite;
    pagewalk::detail::sqlite_connection user{file, 0s};

    void run(const std::string& sql) const { user.run_script(sql.c_str()); }
    [[nodiscard]] std::string ask(const std::string& sql) const {
        auto found = user.select_once(sql);
        return found.next() ? std::string(found.text(0)) : "";
    }
};

TEST_CASE_FIXTURE(in_sqlite, "a SQLite view shows the exact value, or NULL and a count") {
    shows_exact_values_or_null(*this);
}

TEST_CASE_FIXTURE(in_sqlite, "a SQLite view finds a member however its name is spelled") {
    finds_members_however_they_are_named(*this);
}

TEST_CASE_FIXTURE(in_sqlite, "another list's rows do not break a SQLite view") {
    is_not_broken_by_another_list(*this);
}

TEST_CASE_FIXTURE(in_sqlite, "a SQLite view takes nothing of the user's with it") {
    keeps_what_is_the_users(*this);
    run("CREATE TRIGGER guard INSTEAD OF DELETE ON v BEGIN SELECT 1; END");
    mirror_list(*this, list_with("v", R"("id": "text")"), "v", "");
    CHECK(ask("SELECT tbl_name FROM sqlite_master WHERE name = 'guard'") == "v");
}

TEST_CASE_FIXTURE(in_sqlite, "a SQLite view shows ancestors' values, and whose each row is") {
    shows_ancestors_and_owners(*this);
}

TEST_CASE("a tree in a SQLite file of each format goes on") {
    for (const std::string format : {"1", "2"}) {
        CAPTURE(format);
        const folder copy;
        std::filesystem::copy_file("data/format-" + format + "/tree.sqlite", copy / "db");
        in_sqlite db{.file = copy / "db"};
        goes_on_from_a_sample(db);
    }
}

} // namespace
} // namespace sqlite_views_test
