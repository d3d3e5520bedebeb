#include <support/bent_list.hpp>

// Servers and mistakes by which a walk could lose rows in silence. The hostile simulation mixes their kinds.
namespace lost_rows_test {
namespace {
using namespace check;
using pagewalk::by_offset;
using pagewalk::by_page;
using pagewalk::endpoint;
using pagewalk::newest_seen;

const endpoint bare{.rows = "/rows", .since = "since", .stable_order = true};
const endpoint counted{.rows = "/rows", .total = "/total", .since = "since", .stable_order = true};

template <class Cursor>
pagewalk::http_source feed(bent_list& list, const endpoint& where, const Cursor& cursor) {
    return changes(api_of(list).list(where, cursor, stamped()), newest_seen());
}

template <class Cursor>
pagewalk::http_source anchored(bent_list& list, std::uint64_t size) {
    return changes(api_of(list).list(counted,
                                     pagewalk::reanchor(Cursor({.size_param = "size", .size = size})),
                                     oldest_first(stamped())),
                   newest_seen());
}

TEST_CASE_TEMPLATE("a row that is hidden after the page is cut ends no walk, and gets no other removed",
                   Cursor, by_offset, by_page) {
    for (const endpoint& where : {bare, counted}) {
        for (const std::int64_t hidden : {50, 150, 700, 985}) {
            INFO("row ", hidden, " is hidden");
            bent_list list{bent_list::numbered(1000)};
            const auto source = feed(list, where, Cursor({.size_param = "size"}));
            pagewalk::memory_store store;
            sync(source, store, on_virtual_time());
            list.hides = [hidden](std::int64_t id) { return id == hidden; };
            const auto seen = walk(source);
            CHECK(distinct(seen) == 999);
            CHECK(seen.proven());
            CHECK(seen.mark() == "1001");
            CHECK(reconcile(source, store, {}, on_virtual_time()).walk.removed == 1);
        }
    }
}

TEST_CASE_TEMPLATE("a page that is filtered out whole is passed if the flag says more", Cursor, by_offset,
                   by_page) {
    bent_list list{.rows = bent_list::numbered(400),
                   .hides = [](std::int64_t id) { return id > 90 && id <= 210; }};
    const auto seen =
        walk(api_of(list).list({.rows = "/rows", .more = "/more"}, Cursor({.size_param = "size"})));
    CHECK(distinct(seen) == 280);
    CHECK(list.requests < 20);
}

TEST_CASE("no step passes a whole list whose first page is filtered out, and whose size is not known") {
    bent_list list{.rows = bent_list::numbered(90),
                   .hides = [](std::int64_t id) { return id <= 20; },
                   .size_for = [](std::uint64_t) { return 20; }};
    const auto seen =
        walk(api_of(list).list({.rows = "/rows", .more = "/more"}, by_offset({.size_param = "size"})));
    CHECK(distinct(seen) == 70);
}

TEST_CASE("a capped total overrides no link, token or page") {
    bent_list list{bent_list::numbered(800)};
    list.total_for = [](std::uint64_t, std::uint64_t total) { return std::min<std::uint64_t>(total, 500); };
    for (const auto& source :
         {feed(list, counted, pagewalk::by_link({.next = "/link", .size_param = "size", .size = 500})),
          feed(list, counted,
               pagewalk::by_token({.next = "/next", .param = "token", .size_param = "size", .size = 500})),
          feed(list, counted, by_offset({.size_param = "size", .size = 500})),
          feed(list, counted, by_page({.size_param = "size", .size = 500}))}) {
        pagewalk::memory_store store;
        CHECK(sync(source, store, on_virtual_time()).written == 800);
        CHECK(reconcile(source, store, {.force = true}, on_virtual_time()).walk.removed == 0);
    }
}

TEST_CASE_TEMPLATE("a stale index that shows a new version in the old place moves no anchor", Cursor,
                   by_offset, by_page) {
    bent_list list{bent_list::numbered(1000)};
    list.rows[199].shown = at(4990).to_string();
    // The index catches up before the second request.
    list.before = [&list](std::size_t n) {
        if (n == 2)
            list.rows.push_back({list.take(200).id, at(4990)});
    };
    CHECK(distinct(walk(anchored<Cursor>(list, 200), {}, 5000)) == 1000);
}

TEST_CASE_TEMPLATE("versions that are shown rounded, and filtered exactly, lose no row", Cursor, by_offset,
                   by_page) {
    for (const auto step : {130ms, 300ms, 700ms}) {
        bent_list list{bent_list::numbered(300, at(1000), step)};
        for (bent_row& row : list.rows)
            row.shown = pagewalk::instant((row.stamp + 500ms).whole_seconds()).to_string();
        CHECK(distinct(walk(anchored<Cursor>(list, 20))) == 300);
    }
}

TEST_CASE("a filter that compares text gets its bound spelled as the rows are, in later runs too") {
    bent_list list{.rows = {{.id = 1, .shown = "2031-03-04 08:59:58"}}, .compares_text = true};
    const auto source = feed(list, counted, by_offset({.size_param = "size"}));
    const auto first = walk(source, {}, nine_o_clock + 3600);
    list.rows.push_back({.id = 2, .shown = "2031-03-04 10:30:00"});
    const auto second =
        walk(source, pagewalk::checkpoint::parse(first.saved.value().to_string()), nine_o_clock + 7200);
    CHECK(second.keys == "2");
    CHECK(second.report.requests == 1);

    // A checkpoint of format 1 has not been tested.
    const pagewalk::checkpoint released(source.stream(), "newest_seen", "2031-03-04T09:00:01Z");
    CHECK(walk(source, released, nine_o_clock + 7200).keys == "2");
}

TEST_CASE("a filter that drops a known row however it is spelled is an error, with no checkpoint") {
    bent_list list{{{1, at(1000), at(9000).to_string()}}};
    const auto seen = attempt(feed(list, counted, by_offset({.size_param = "size"})));
    fails(seen, error_kind::broken_contract, "`since`");
    CHECK_FALSE(seen.saved);
}

TEST_CASE("the filter is tested though the rows at the top keep going") {
    bent_list list{bent_list::numbered(500, at(500'000))};
    std::reverse(list.rows.begin(), list.rows.end());
    list.before = [&list](std::size_t) { list.rows.erase(list.rows.begin()); };
    timed_mirror copy;
    const auto source = feed(list, counted, by_offset({.size_param = "size"}));
    CHECK(copy.sync(source).requests < 20);
    CHECK(copy.lost(source, list) == 0);
}

TEST_CASE("a mistyped `next` gives no checkpoint, so mending it heals the mirror") {
    bent_list list{bent_list::numbered(3000)};
    for (const pagewalk::param& size : {pagewalk::param("size"), pagewalk::param()}) {
        const auto first = attempt(
            feed(list, bare, pagewalk::by_token({.next = "/nxt", .param = "token", .size_param = size})));
        CHECK((first.problem || first.unproven()));
        CHECK_FALSE(first.saved);
        CHECK(distinct(walk(feed(list, bare, pagewalk::by_token({.next = "/next", .param = "token"})),
                            first.saved)) == 3000);
    }
}

TEST_CASE("a mistyped `next` is named, though the server cuts the size") {
    bent_list list{.rows = bent_list::numbered(300),
                   .size_for = [](std::uint64_t asked) { return std::min<std::uint64_t>(asked, 50); }};
    fails(attempt(
              feed(list, bare, pagewalk::by_token({.next = "/nxt", .param = "token", .size_param = "size"}))),
          error_kind::broken_contract, "`next`");
    fails(attempt(feed(list, bare, pagewalk::by_link({.next = "/lnk", .size_param = "size"}))),
          error_kind::broken_contract, "`next`");
}

TEST_CASE("a size that bounds the whole result gives no checkpoint") {
    bent_list list{.rows = bent_list::numbered(250), .size_bounds_all = true};
    const auto seen = attempt(feed(list, bare, pagewalk::by_link({.next = "/link", .size_param = "size"})));
    fails(seen, error_kind::broken_contract, "`size_param`");
    CHECK_FALSE(seen.saved);
}

TEST_CASE_TEMPLATE("a server that takes only some sizes gives all its rows", Cursor, by_offset, by_page) {
    for (const endpoint& where : {bare, counted}) {
        bent_list list{bent_list::numbered(1000)};
        list.size_for = [](std::uint64_t asked) { return asked == 50 || asked == 100 ? asked : 25; };
        CHECK(distinct(walk(feed(list, where, Cursor({.size_param = "size"})))) == 1000);
        CHECK(list.requests < 40);
    }
}

TEST_CASE("`since` and `until` cannot overwrite each other") {
    bent_list list;
    is_error(failure([&] {
                 return api_of(list).list({.since = "filter", .until = "filter"}, by_offset(), stamped());
             }),
             error_kind::bad_setting, "one parameter");
}

TEST_CASE("a row that is edited twice in one second joins no two windows") {
    bent_list list{bent_list::numbered(6)};
    list.rows[1].stamp = at(5000);
    list.before = [&list](std::size_t n) {
        if (n != 2)
            return;
        list.take(1);
        list.take(2);
        list.rows.insert(list.rows.begin() + 2, {.id = 2, .stamp = at(5000), .revision = 1}); // 3 4 2 5 6
    };
    const auto seen = walk(api_of(list).list({.rows = "/rows", .total = "/total"},
                                             by_offset({.size_param = "size", .size = 3}), stamped()),
                           {}, 5000);
    CHECK(seen.has("4"));
    CHECK(seen.proven());
}

TEST_CASE("with no Date, a client's clock that is an hour fast loses no edit") {
    bent_list list{{{1, at(nine_o_clock - 100)}, {2, at(nine_o_clock)}}};
    const auto source = changes(pagewalk::api(std::ref(list), {.base_url = base_url})
                                    .list(counted, by_offset({.size_param = "size"}), stamped()),
                                newest_seen());
    const auto first = walk(source, {}, nine_o_clock + 3600);
    list.rows[0] = {.id = 1, .stamp = at(nine_o_clock - 20), .revision = 1}; // A slow commit.
    CHECK(walk(source, first.saved, nine_o_clock + 3660).has("1"));
}

} // namespace
} // namespace lost_rows_test
