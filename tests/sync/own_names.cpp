// A user's own functions may have the names of ours. tests/compile/check_lookup.py covers every call.

#include "support/check.hpp"

namespace own_names_test {

struct ticket {
    int key = 0;
    int version = 0;
    pagewalk::change change = pagewalk::change::upsert;
};

// NOLINTNEXTLINE(misc-use-internal-linkage): it must be in the namespace of `ticket`
inline std::string key_of(const ticket& /*any*/) {
    return "theirs";
}
void key_part(const ticket&) = delete;
void version_part(const ticket&) = delete;
void change_part(const ticket&) = delete;

TEST_CASE("a key_of in the user's namespace does not replace ours") {
    std::vector<ticket> listed{{.key = 1}, {.key = 2}};
    const auto list = pagewalk::source([&listed](const pagewalk::position&) { return listed; },
                                       pagewalk::single_page(), {.stream = {.api = "tickets"}});
    pagewalk::memory_store<ticket> db;
    pagewalk::sync(list, db);
    listed = {{.key = 1, .change = pagewalk::change::removal}};
    CHECK(pagewalk::sync(list, db).removed == 1);
    CHECK(db.size(list.stream()) == 1);
    CHECK(db.find(list.stream(), "2").has_value());
}

} // namespace own_names_test
