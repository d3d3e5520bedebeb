#include <support/bent_list.hpp>

// Servers on which a walk could fail, crawl or never end.
namespace stuck_walks_test {
namespace {
using namespace check;
using pagewalk::by_offset;
using pagewalk::by_page;
using pagewalk::endpoint;

const endpoint bare{.rows = "/rows"};
const endpoint counted{.rows = "/rows", .total = "/total"};

template <class Cursor>
pagewalk::http_source anchored(bent_list& list) {
    return changes(api_of(list).list({.rows = "/rows", .total = "/total", .since = "since"},
                                     pagewalk::reanchor(Cursor({.size_param = "size"})),
                                     oldest_first(stamped())),
                   pagewalk::newest_seen());
}

/// Stops after each `count` rows, and resumes from the text of the position.
std::size_t distinct_when_resumed(const pagewalk::http_source& source, int count) {
    std::set<std::string> keys;
    pagewalk::options settings = on_virtual_time();
    for (int left = 0; left == 0;) {
        const auto walked = pagewalk::rows(source, settings);
        left = count;
        for (auto row = walked.begin(); left > 0 && row != walked.end(); ++row, --left)
            keys.emplace((*row).key());
        settings.from = pagewalk::position::parse(walked.position().to_string());
    }
    return keys.size();
}

TEST_CASE_TEMPLATE("rows that differ on every read are walked in a few requests", Cursor, by_offset,
                   by_page) {
    bent_list list{.rows = bent_list::numbered(400), .differs = [](std::int64_t id) { return id > 100; }};
    CHECK(distinct(walk(api_of(list).list(counted, Cursor({.size_param = "size"})))) == 400);
    CHECK(list.requests < 12);
}

TEST_CASE_TEMPLATE("such rows can be resumed", Cursor, by_offset, by_page) {
    bent_list list{.rows = bent_list::numbered(400), .differs = [](std::int64_t id) { return id > 100; }};
    CHECK(distinct_when_resumed(api_of(list).list(counted, Cursor({.size_param = "size"}), stamped()), 150) ==
          400);
}

TEST_CASE("a resumed walk does without a total that only the first reply gives") {
    bent_list list{bent_list::numbered(400)};
    list.total_for = [](std::uint64_t offset, std::uint64_t total) {
        return offset == 0 ? std::optional(total) : std::nullopt;
    };
    CHECK(distinct_when_resumed(api_of(list).list(counted, by_offset({.size_param = "size"})), 150) == 400);
    CHECK(distinct_when_resumed(
              api_of(list).list(counted, pagewalk::by_token({.next = "/next", .param = "token"})), 150) ==
          400);
}

TEST_CASE("an offset that must be a multiple of the size costs a few requests") {
    for (const bool refuses : {false, true}) {
        bent_list list{bent_list::numbered(2500)};
        list.offset_for = [refuses](std::uint64_t offset, std::uint64_t size) {
            return refuses && offset % size != 0 ? std::nullopt : std::optional(offset / size * size);
        };
        CHECK(distinct(walk(api_of(list).list(counted, by_offset({.size_param = "size", .size = 1000})))) ==
              2500);
        CHECK(list.requests < 20);
    }
}

TEST_CASE_TEMPLATE("a short first page does not become the page size", Cursor, by_offset, by_page) {
    bent_list list{bent_list::numbered(3)};
    list.before = [&list](std::size_t n) { list.rows = bent_list::numbered(n == 1 ? 3 : 3003); };
    CHECK(distinct(walk(api_of(list).list(bare, Cursor({.size_param = "size"})))) == 3003);
    CHECK(list.requests < 40);
}

TEST_CASE_TEMPLATE("a list just under a cap is read, though the overlap reaches past it", Cursor, by_offset,
                   by_page) {
    for (const endpoint& where : {bare, counted}) {
        bent_list list{bent_list::numbered(990)};
        list.offset_for = [](std::uint64_t offset, std::uint64_t size) {
            return offset + size > 1000 ? std::nullopt : std::optional(offset);
        };
        CHECK(distinct(walk(api_of(list).list(where, Cursor({.size_param = "size"})))) == 990);
    }
}

TEST_CASE_TEMPLATE("a refusal with no other sign of the end is an error, as it may be a cap", Cursor,
                   by_offset, by_page) {
    bent_list list{bent_list::numbered(1500)};
    list.offset_for = [](std::uint64_t offset, std::uint64_t size) {
        return offset + size > 1000 ? std::nullopt : std::optional(offset);
    };
    fails(attempt(api_of(list).list(bare, Cursor({.size_param = "size"}))), error_kind::incomplete,
          "a cap on results");
}

TEST_CASE("a refusal at a round total is an error, unless a narrower query shows that there is no cap") {
    const auto read = [](std::int64_t rows, const char* since, pagewalk::duration step = 1s) {
        bent_list list{bent_list::numbered(rows, at(1), step)};
        list.total_for = [](std::uint64_t, std::uint64_t total) {
            return std::min<std::uint64_t>(total, 1000);
        };
        list.offset_for = [](std::uint64_t offset, std::uint64_t size) {
            return offset + size > 1000 ? std::nullopt : std::optional(offset);
        };
        return attempt(
            api_of(list).list({.rows = "/rows", .total = "/total", .since = since}, by_page(), stamped()));
    };
    const outcome whole = read(1000, "since");
    CHECK(distinct(whole) == 1000);
    CHECK_FALSE(whole.problem);
    fails(read(1001, "since"), error_kind::incomplete, "`cap`");
    fails(read(1500, "since", 0s), error_kind::incomplete, "`cap`");
    fails(read(1000, ""), error_kind::incomplete, "`cap`");
}

TEST_CASE_TEMPLATE("a 400 past the end of a list that shrank makes the walk step back", Cursor, by_offset,
                   by_page) {
    bent_list list{bent_list::numbered(105)};
    list.before = [&list](std::size_t n) {
        list.rows.erase(list.rows.begin(), list.rows.begin() + (n == 2 ? 10 : 0));
    };
    list.offset_for = [&list](std::uint64_t offset, std::uint64_t) {
        return offset >= list.rows.size() ? std::nullopt : std::optional(offset);
    };
    const auto seen = walk(api_of(list).list(counted, Cursor({.size_param = "size"})));
    CHECK(distinct(seen) == 105);
    CHECK(seen.proven());
}

TEST_CASE_TEMPLATE("reanchor gets past a filter that compares milliseconds as text", Cursor, by_offset,
                   by_page) {
    bent_list list{.rows = bent_list::numbered(350), .compares_text = true};
    for (bent_row& row : list.rows)
        row.shown = row.stamp.to_string().insert(19, ".000");
    CHECK(distinct(walk(anchored<Cursor>(list))) == 350);
    CHECK(list.requests < 15);
}

TEST_CASE_TEMPLATE("reanchor gets past a replica that lacks its anchor for a while", Cursor, by_offset,
                   by_page) {
    bent_list list{.rows = bent_list::numbered(350),
                   .lacks = [](std::size_t n, std::int64_t id) { return n == 2 && id >= 95; }};
    CHECK(distinct(walk(anchored<Cursor>(list))) == 350);
}

TEST_CASE_TEMPLATE("versions that are shown in whole minutes, and filtered exactly, break no contract",
                   Cursor, by_offset, by_page) {
    bent_list list{bent_list::numbered(350, at(6000), 7s)};
    for (bent_row& row : list.rows)
        row.shown = row.stamp.to_string().replace(17, 2, "00");
    const auto first = walk(anchored<Cursor>(list));
    CHECK(distinct(first) == 350);
    list.rows.push_back({351, at(999'990), at(999'960).to_string()});
    CHECK(walk(anchored<Cursor>(list), first.saved).has("351"));
}

TEST_CASE("two quiet rows by page, with no total, are proven") {
    bent_list list{bent_list::numbered(2)};
    const auto seen = walk(api_of(list).list(bare, by_page({.size_param = "size"})));
    CHECK(seen.keys == "1 2");
    CHECK(seen.proven());
}

TEST_CASE("an insert at the front of pages of a fixed size breaks no contract") {
    for (const std::int64_t length : {1, 2, 100, 250}) {
        bent_list list{bent_list::numbered(length)};
        list.before = [&list](std::size_t n) {
            list.rows.insert(list.rows.begin(), n == 2 ? 1 : 0, bent_row{0, at(1)});
        };
        const auto seen = walk(api_of(list).list(bare, by_page()));
        CHECK(std::cmp_equal(distinct(seen) - (seen.has("0") ? 1 : 0), length));
    }
}

TEST_CASE("a page's token that expires starts the walk again, a bounded number of times") {
    bent_list list{bent_list::numbered(250)};
    int expiries = 1;
    const auto expiring = [&](const pagewalk::request& question) {
        return pagewalk::testing::query_value(question, "token") && expiries-- > 0
                   ? pagewalk::response{.status = 410}
                   : list(question);
    };
    const auto source = changes(
        api_of(expiring).list(bare, pagewalk::by_token({.next = "/next", .param = "token"}), stamped()),
        pagewalk::newest_seen());
    pagewalk::options settings = on_virtual_time();
    settings.restart_when_expired = true;
    pagewalk::memory_store store;
    sync(source, store, settings);
    CHECK(store.snapshot(source.stream()).size() == 250);
    expiries = 1000;
    is_error(failure([&] { return sync(source, store, settings); }), error_kind::expired);
    CHECK(expiries > 980);
}

TEST_CASE("a last token of {} is the end") {
    script http{rows_reply("A", R"("next":{"id":"A"})"), rows_reply("B", R"("next":{})")};
    CHECK(walk(api_of(http).list(
                   bare, pagewalk::by_token({.next = "/next", .param = pagewalk::param::body("/after")})))
              .keys == "A B");
}

} // namespace
} // namespace stuck_walks_test
