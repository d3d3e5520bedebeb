#include "support/struct_suite.hpp"

#include <pagewalk/store/sqlite.hpp>

namespace sqlite_structs_test {
namespace {

using namespace check;

struct keyless {
    int id = 0;
};
static_assert(pagewalk::auditable_store<pagewalk::sqlite_store, invoice> &&
              !pagewalk::store<pagewalk::sqlite_store, keyless>);

TEST_CASE("SQLite keeps a source of structs") {
    pagewalk::sqlite_store store(":memory:");
    keeps_structs(store);
}

struct remark {
    std::string text;
    std::string_view borrowed;
};

template <class Store>
void gives_structs(Store& store) {
    const pagewalk::http_source list = whole_list(R"([{"id":1,"note":"a\u00e9"},{"id":2,"note":5}])");
    pagewalk::sync(list, store);
    const pagewalk::mapping to_remark{pagewalk::member("/note", &remark::text)};
    CHECK(store.find(list.stream(), "1", to_remark).value().text == "aé");
    is_error(failure([&] { return store.snapshot(list.stream(), to_remark); }), error_kind::bad_row,
             R"(row "2": expected a string, found 5 at /note)");
    const pagewalk::mapping dangling{pagewalk::borrowed_member("/note", &remark::borrowed)};
    is_error(failure([&] { return store.find(list.stream(), "1", dangling); }), error_kind::bad_setting,
             "would outlive");
}

TEST_CASE("stored JSON rows come back as structs") {
    pagewalk::sqlite_store file(":memory:");
    gives_structs(file);
    pagewalk::memory_store memory;
    gives_structs(memory);
}

} // namespace
} // namespace sqlite_structs_test
