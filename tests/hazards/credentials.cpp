#include <support/bent_list.hpp>

// A checkpoint holds for what its credential could see.
namespace credentials_test {
namespace {
using namespace check;

pagewalk::http_source feed(bent_list& list, std::string_view token, pagewalk::headers lines = {}) {
    const pagewalk::api remote(
        std::ref(list), {.base_url = base_url, .auth = pagewalk::bearer(token), .headers = std::move(lines)});
    return changes(remote.list({.rows = "/rows", .total = "/total", .since = "since", .stable_order = true},
                               pagewalk::by_offset({.size_param = "size"}), stamped()),
                   pagewalk::newest_seen());
}

TEST_CASE("an unchanged credential costs nothing, and a renewed one a look") {
    bent_list list{bent_list::numbered(900, at(1), 1000s)};
    timed_mirror copy;
    copy.sync(feed(list, "first-token"));
    CHECK(copy.sync(feed(list, "first-token")).requests == 1);
    CHECK(copy.sync(feed(list, "renewed-token")).requests == 3);
    CHECK(copy.sync(feed(list, "renewed-token")).requests == 1);
}

TEST_CASE("a credential or a header with wider rights brings the older rows") {
    bent_list list{bent_list::numbered(900, at(1), 1000s)};
    const std::vector<bent_row> all = list.rows;
    std::erase_if(list.rows, [](const bent_row& row) { return row.id % 3 == 0; });
    timed_mirror copy;
    copy.sync(feed(list, "narrow-token", {{"X-Role", "reader"}}));
    list.rows = all;
    SUBCASE("a token") {
        copy.sync(feed(list, "wide-token", {{"X-Role", "reader"}}));
    }
    SUBCASE("a header") {
        copy.sync(feed(list, "narrow-token", {{"X-Role", "auditor"}}));
    }
    CHECK(copy.lost(feed(list, "any-token"), list) == 0);
}

TEST_CASE("another account's list is an error that names `scope`, and removes nothing") {
    bent_list list{bent_list::numbered(900, at(1), 1000s)};
    timed_mirror copy;
    copy.sync(feed(list, "first-token"));
    for (bent_row& row : list.rows)
        row.id += 5000;
    const auto second = feed(list, "second-token");
    is_error(failure([&] { return copy.sync(second); }), error_kind::bad_checkpoint, "`scope`");
    is_error(failure([&] { return copy.reconcile(second); }), error_kind::bad_checkpoint, "`scope`");
    CHECK(copy.store.size(second.stream()) == 900);
}

} // namespace
} // namespace credentials_test
