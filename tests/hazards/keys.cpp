#include <support/bent_list.hpp>

// Keys that do not name one row.
namespace keys_test {
namespace {
using namespace check;

TEST_CASE("different rows under one key in one reply are an error that names it") {
    bent_list list{bent_list::numbered(150)};
    for (bent_row& row : list.rows)
        row.id = (row.id + 2) / 3;
    const outcome seen =
        attempt(api_of(list).list({.rows = "/rows"}, pagewalk::by_offset({.size_param = "size"})));
    fails(seen, error_kind::bad_row, R"(rows 0 and 1 of one reply differ, and share the key "1")");
}

TEST_CASE("the same row twice in one reply is one row") {
    script http{rows_reply("A@1 B@2 A@1")};
    CHECK(walk(api_of(http).list({.rows = "/rows"}, pagewalk::single_page())).keys == "A B");
}

TEST_CASE("a row that was merged into another is removed, though its id gives that one") {
    bent_list list{bent_list::numbered(20)};
    auto merging = [&list](const pagewalk::request& question) {
        return question.url.ends_with("/2") ? ok(R"({"id":1,"v":"1970-01-01T00:00:01Z"})") : list(question);
    };
    const auto source = api_of(merging).list(
        {.path = "items", .rows = "/rows", .stable_order = true, .item = {.absent_is_deleted = true}},
        pagewalk::by_offset({.size_param = "size"}), stamped());
    timed_mirror copy;
    copy.sync(source);
    list.take(2);
    CHECK(copy.reconcile(source).walk.removed == 1);
    CHECK(copy.lost(source, list) == 0);
}

} // namespace
} // namespace keys_test
