#include "support/store_suite.hpp"

namespace memory_test {

using namespace check;

struct in_memory {
    pagewalk::memory_store<> db;
    auto& store() { return db; }
};

struct part {
    int key;
    int version;
    bool operator==(const part&) const = default;
};

TEST_CASE("memory_store mirrors and reconciles a user's own structs") {
    std::vector<part> parts{{1, 1}, {2, 1}, {3, 1}};
    const auto list = pagewalk::source([&parts](const pagewalk::position&) { return parts; },
                                       pagewalk::single_page(), {.stream = {.resource = "parts"}});
    pagewalk::memory_store<part> db;
    CHECK(pagewalk::sync(list, db).written == 3);
    parts = {{1, 1}, {2, 2}};
    const auto done = pagewalk::reconcile(list, db);
    CHECK(done.walk.written == 1);
    CHECK(held(db, list.stream()) == "12");
    CHECK(db.size(list.stream()) == 2);
    CHECK(db.find(list.stream(), "2") == part{2, 2});
    CHECK(!db.find(list.stream(), "3"));
}

} // namespace memory_test

TYPE_TO_STRING(memory_test::in_memory);
TEST_CASE_TEMPLATE_INVOKE(store_suite, memory_test::in_memory);
