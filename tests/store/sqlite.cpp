#include "support/store_suite.hpp"

#include <pagewalk/store/sqlite.hpp>

namespace sqlite_test {

using namespace check;

struct in_a_file {
    folder home;
    pagewalk::sqlite_store db{home / "mirror.db"};
    auto& store() { return db; }
};

} // namespace sqlite_test

TYPE_TO_STRING(sqlite_test::in_a_file);
TEST_CASE_TEMPLATE_INVOKE(store_suite, sqlite_test::in_a_file);
