#include <support/bent_list.hpp>

// What a walk could not show is read again, and what it knows to be missing is an error.
namespace doubt_test {
namespace {
using namespace check;
using pagewalk::by_offset;
using pagewalk::by_page;
using pagewalk::completeness;
using pagewalk::newest_seen;

const pagewalk::endpoint bare{.rows = "/rows", .since = "since"};
const pagewalk::endpoint counted{.rows = "/rows", .total = "/total", .since = "since"};

TEST_CASE("a deletion and an insert that cancel out at a bridged edge are mended by the second sync") {
    bent_list list{bent_list::numbered(450)};
    std::reverse(list.rows.begin(), list.rows.end());
    list.before = [&list](std::size_t n) {
        if (n == 2)
            list.take(440);
        if (n == 3)
            list.rows.insert(list.rows.begin(), {451, at(1'000'000)});
    };
    const auto source =
        changes(api_of(list).list({.rows = "/rows"}, by_page(), newest_first(stamped())), newest_seen());
    timed_mirror copy;
    CHECK(copy.sync(source).completeness == completeness::unproven);
    CHECK(copy.store.load(source.stream()).value().mark().empty());
    copy.sync(source);
    CHECK(copy.lost(source, list) == 0);

    // Each range is read twice, and not for ever.
    copy.sync(source);
    CHECK(copy.sync(source).requests == 1);
}

TEST_CASE("a walk that a cache answers from the one just before it settles no doubt") {
    bent_list list{bent_list::numbered(450)};
    const char* age = nullptr;
    const auto cached = [&](const pagewalk::request& question) {
        pagewalk::response answer = list(question);
        if (age != nullptr)
            answer.headers.add("Age", age);
        return answer;
    };
    const auto source = changes(api_of(cached).list({.rows = "/rows"}, by_page(), stamped()), newest_seen());
    timed_mirror copy;
    CHECK(copy.sync(source).completeness == completeness::unproven);
    age = "1";
    copy.sync(source);
    CHECK(copy.store.load(source.stream()).value().mark().empty());
    age = nullptr;
    copy.sync(source);
    CHECK_FALSE(copy.store.load(source.stream()).value().mark().empty());
}

TEST_CASE("a deletion between two walks that fall short of a count of pages is no error") {
    bent_list list{bent_list::numbered(21)};
    list.total_for = [](std::uint64_t, std::uint64_t) { return 7U; };
    const auto source = changes(api_of(list).list({.rows = "/rows", .pages = "/total"},
                                                  by_page({.size_param = "size", .size = 7}), stamped()),
                                newest_seen());
    timed_mirror copy;
    CHECK(copy.sync(source).completeness == completeness::unproven);
    list.take(10);
    CHECK(copy.sync(source).completeness == completeness::unproven);
    CHECK(copy.lost(source, list) == 0);
}

TEST_CASE("a reconcile that fails by an earlier walk's count is what the next is compared with") {
    bent_list list{bent_list::numbered(21)};
    list.total_for = [](std::uint64_t, std::uint64_t) { return 30U; };
    const auto source = changes(api_of(list).list({.rows = "/rows", .total = "/total"},
                                                  by_page({.size_param = "size", .size = 7}), stamped()),
                                newest_seen());
    timed_mirror copy;
    CHECK(copy.sync(source).completeness == completeness::unproven);
    list.take(10);
    CHECK_THROWS_WITH(copy.reconcile(source), doctest::Contains("two walks running"));
    CHECK(copy.store.load(source.stream()).value().mark().empty());
    CHECK(copy.reconcile(source).walk.completeness == completeness::unproven);
}

TEST_CASE("a cap of 100 is found, though the total is capped too") {
    bent_list list{.rows = bent_list::numbered(185, at(1), 60s), .most_results = 100};
    list.total_for = [](std::uint64_t, std::uint64_t total) { return std::min<std::uint64_t>(total, 100); };
    const auto source = api_of(list).list(counted, by_offset({.size_param = "size"}), stamped());
    is_error(failure([&] { return walk(source); }), pagewalk::error_kind::incomplete, "`cap`");
}

TEST_CASE("a cap of 730 is found, though the total is capped too") {
    bent_list list{.rows = bent_list::numbered(900, at(1), 60s), .most_results = 730};
    list.total_for = [](std::uint64_t, std::uint64_t total) { return std::min<std::uint64_t>(total, 730); };
    const auto source = api_of(list).list(counted, by_offset({.size_param = "size"}), stamped());
    fails(attempt(source), error_kind::incomplete, "`cap`");
}

TEST_CASE("a cap that hides only recent rows is a doubt, and an error once the next walk lacks them too") {
    // They are dated just before the server's clock, or after it.
    for (const std::int64_t first : {999'800, 1'000'100}) {
        bent_list list{.rows = bent_list::numbered(150, at(first), 100ms), .most_results = 100};
        std::reverse(list.rows.begin(), list.rows.end());
        pagewalk::endpoint where = bare;
        where.until = "until";
        const auto source =
            changes(api_of(list).list(where, by_offset({.size_param = "size", .size = 30}), stamped()),
                    newest_seen());
        const outcome doubted = walk(source);
        CHECK(doubted.unproven());
        const outcome again = attempt(source, doubted.saved);
        fails(again, error_kind::incomplete, "`cap`");
        CHECK(again.mark().empty());
    }
}

TEST_CASE("known rows on the page beyond are no end, unless the page after it repeats too") {
    bent_list list{.rows = bent_list::numbered(40), .size_for = [](std::uint64_t) { return 10; }};
    // The third page is the second again, as a shuffled tie or a replica may make it.
    list.offset_for = [seen = 0](std::uint64_t offset, std::uint64_t) mutable {
        return offset == 20 && ++seen <= 2 ? 10 : offset;
    };
    CHECK(walk(api_of(list).list({.rows = "/rows"}, by_page())).keys == run_of(1, 40));
}

TEST_CASE("a server that rounds offsets to its own size, or goes round and round, is read to its end") {
    bent_list rounds{.rows = bent_list::numbered(260),
                     .size_for = [](std::uint64_t) { return 100; },
                     .offset_for = [](std::uint64_t offset, std::uint64_t) { return offset / 100 * 100; }};
    CHECK(distinct(walk(
              api_of(rounds).list({.rows = "/rows"}, by_offset({.size_param = "size", .size = 50})))) == 260);
    bent_list wraps{.rows = bent_list::numbered(300),
                    .size_for = [](std::uint64_t) { return 100; },
                    .offset_for = [](std::uint64_t offset, std::uint64_t) { return offset % 300; }};
    CHECK(distinct(walk(api_of(wraps).list({.rows = "/rows"}, by_page()))) == 300);
}

TEST_CASE("a row that is listed twice holds no mark for ever, though the list grows between runs") {
    bent_list list{bent_list::numbered(249)};
    list.rows.insert(list.rows.begin() + 50, list.rows[50]);
    const auto source =
        changes(api_of(list).list(counted, by_offset({.size_param = "size"}), stamped()), newest_seen());
    const outcome first = walk(source);
    list.rows.push_back({250, at(250)});
    CHECK(walk(source, first.saved).mark() == "250");
}

TEST_CASE("a tie that changes its order and loses no row is no error") {
    bent_list list{bent_list::numbered(250, at(100), 0s)};
    list.rows.back().stamp = at(1'000'000);
    list.before = [&list](std::size_t) { std::swap(list.rows[98], list.rows[99]); };
    const auto source =
        changes(api_of(list).list(counted, by_offset({.size_param = "size"}), oldest_first(stamped())),
                newest_seen());
    const outcome first = walk(source);
    CHECK(distinct(first) == 250);
    CHECK_FALSE(walk(source, first.saved).mark().empty());
}

TEST_CASE("new rows do not make up for one that an oldest-first list lost in a tie") {
    bent_list list{bent_list::numbered(30, at(100), 100s)};
    for (std::size_t i = 8; i < 12; ++i)
        list.rows[i].stamp = list.rows[8].stamp;
    list.before = [&list](std::size_t n) {
        if (n == 2) // Row 11 steps behind the reader.
            std::rotate(list.rows.begin() + 8, list.rows.begin() + 10, list.rows.begin() + 11);
        if (n == 3)
            list.rows.push_back({31, at(1'000'000)});
    };
    const outcome seen = walk(
        api_of(list).list(counted, by_offset({.size_param = "size", .size = 10}), oldest_first(stamped())));
    CHECK_FALSE(seen.has("11"));
    CHECK(seen.unproven());
}

TEST_CASE("a resumed walk does not take a silent cap for the end") {
    bent_list list{.rows = bent_list::numbered(185, at(1), 60s), .most_results = 100};
    const auto resumed = [&list](const auto& versions) {
        const auto source = api_of(list).list(bare, by_offset({.size_param = "size", .size = 30}), versions);
        const auto first = pagewalk::rows(source);
        keys(first | pagewalk::limit(50));
        const auto rest = pagewalk::rows(source, {.from = first.position()});
        keys(rest);
        return rest.report().completeness;
    };
    CHECK(resumed(stamped()) == completeness::unproven);
    is_error(failure([&] { return resumed(oldest_first(stamped())); }), pagewalk::error_kind::incomplete,
             "`cap`");
}

TEST_CASE("rows of a last page that was bridged are not taken for those that a cap hid") {
    bent_list list{bent_list::numbered(1000, at(1), 60s)};
    std::reverse(list.rows.begin(), list.rows.end());
    list.size_for = [](std::uint64_t) { return 300; };
    const auto source = api_of(list).list({.rows = "/rows", .total = "/total", .until = "until"}, by_page(),
                                          newest_first(stamped()));
    pagewalk::options forgetful = on_virtual_time();
    forgetful.remember = 16;
    pagewalk::memory_store copy;
    pagewalk::sync(source, copy, forgetful);
    CHECK(copy.size(source.stream()) == 1000);
}

TEST_CASE("a count that falls short at the end takes back the checkpoints that were saved on the way") {
    bent_list list{bent_list::numbered(900)};
    list.before = [&list](std::size_t n) {
        for (std::int64_t id = 1; n == 4 && id <= 5; ++id)
            list.rows.push_back({list.take(id).id, at(1'000'000), "", 1});
    };
    const auto source =
        changes(api_of(list).list(counted, pagewalk::by_token({.next = "/cursor", .param = "cursor"}),
                                  oldest_first(stamped())),
                newest_seen());
    timed_mirror copy;
    CHECK(copy.sync(source).completeness == completeness::unproven);
    CHECK(copy.lost(source, list) == 5);
    copy.sync(source);
    CHECK(copy.lost(source, list) == 0);
}

TEST_CASE("two rows that change places further apart than dedupe remembers are noticed") {
    for (const std::size_t early : {49U, 1049U}) {
        bent_list list{bent_list::numbered(20'000, at(1), 0s)};
        list.before = [&](std::size_t n) {
            if (n == 10)
                std::swap(list.rows[early], list.rows[19'849]);
        };
        const auto source =
            changes(api_of(list).list(counted, by_offset({.size_param = "size", .size = 1000}), stamped()),
                    newest_seen());
        timed_mirror copy;
        const bool proven = copy.sync(source).completeness == completeness::proven;
        CHECK(proven == (copy.lost(source, list) == 0));
        copy.sync(source);
        CHECK(copy.lost(source, list) == 0);
    }
}

TEST_CASE(
    "a tie that is shuffled for each request lets no checkpoint pass a row, though the count looks whole") {
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
        const pagewalk::testing::virtual_clock random(seed);
        bent_list list{bent_list::numbered(24, at(100), 100s)};
        for (std::size_t i = 3; i < 11; ++i)
            list.rows[i].stamp = list.rows[3].stamp;
        list.before = [&](std::size_t) {
            std::swap(list.rows[3 + random.below(8)], list.rows[3 + random.below(8)]);
        };
        const auto source = changes(
            api_of(list).list(counted, pagewalk::reanchor(by_offset({.size_param = "size", .size = 5})),
                              oldest_first(stamped())),
            newest_seen());
        const outcome seen = attempt(source);
        INFO("seed ", seed, ": ", seen.trail);
        std::string so_far = " ";
        for (std::string_view rest = seen.trail; !rest.empty();) {
            const std::string word(pagewalk::detail::take_until(rest, ' '));
            so_far += word + ' ';
            for (int id = 4; word[0] == '[' && word != "[]" && std::stoi(word.substr(1)) > 400 && id < 12;
                 ++id)
                CHECK(contains(so_far, ' ' + std::to_string(id) + ' '));
        }
    }
}

TEST_CASE("ties that lose a row are an error: at once on a quiet list, and else in the second walk") {
    bent_list list{bent_list::numbered(250, at(100), 0s)};
    const auto shuffling =
        [&list](const pagewalk::request& question) { // One row is always on the other page.
            const bool is_first = pagewalk::testing::query_value(question, "offset") == "0";
            const bent_row moved = list.take(150);
            list.rows.insert(is_first ? list.rows.end() : list.rows.begin(), moved);
            std::swap(list.rows[98], list.rows[99]);
            std::swap(list.rows[10], list.rows[11 + (list.requests % 7)]);
            return list(question);
        };
    const auto source =
        changes(api_of(shuffling).list(counted, by_offset({.size_param = "size"}), stamped()), newest_seen());
    const outcome quiet = attempt(source);
    fails(quiet, error_kind::incomplete, "sort by something unique");
    CHECK(quiet.mark().empty());

    list.rows.push_back({251, at(999'999'999)}); // A list that is changing may explain a short count.
    const outcome first = walk(source);
    CHECK(first.unproven());
    CHECK_FALSE(first.has("150"));
    const outcome second = attempt(source, first.saved);
    fails(second, error_kind::incomplete, "sort by something unique");
    CHECK(second.mark().empty());
}

TEST_CASE("where each page hides a row, one that is replaced between two walks is no sign of a shuffle") {
    bent_list list{.rows = bent_list::numbered(30), .hides = [](std::int64_t id) { return id % 10 == 5; }};
    const auto source = changes(api_of(list).list(counted, pagewalk::by_page(), stamped()), newest_seen());
    list.size_for = [](std::uint64_t) { return 10; };
    const outcome first = walk(source);
    list.rows.back() = {31, at(31)};
    const outcome second = walk(source, first.saved);
    CHECK(second.has("31"));
    CHECK(second.mark().empty());
    CHECK_FALSE(walk(source, second.saved).mark().empty());
}

TEST_CASE("a row that a stale index shows in its old place joins no page from its new one") {
    bent_list list{bent_list::numbered(60, at(100), 100s)};
    list.rows[9].shown = at(999'999).to_string(); // The last of the first page.
    list.before = [&list](std::size_t n) {
        if (n == 2)
            list.rows.push_back({list.take(10).id, at(999'999)});
    };
    const auto source =
        changes(api_of(list).list(counted, pagewalk::reanchor(by_page({.size_param = "size", .size = 10})),
                                  oldest_first(stamped())),
                newest_seen());
    CHECK(distinct(walk(source)) == 60);
}

TEST_CASE_TEMPLATE("a cap in silence is found by a narrower query", Cursor, by_offset, by_page) {
    bent_list list{.rows = bent_list::numbered(2600), .most_results = 1000};
    pagewalk::endpoint where = bare;
    const auto feed = [&] {
        return changes(api_of(list).list(where, Cursor({.size_param = "size"}), stamped()), newest_seen());
    };
    const outcome cut = attempt(feed());
    fails(cut, error_kind::incomplete, "`cap`");
    CHECK(distinct(cut) == 1000);
    CHECK(cut.mark().empty());

    where.until = "until";
    where.cap.rows = 1000;
    CHECK(distinct(walk(feed(), cut.saved)) == 2600);
}

TEST_CASE("a plain listing learns how to spell its filter before it tests a cap with it") {
    bent_list list{.rows = bent_list::numbered(1060), .compares_text = true, .most_results = 1000};
    std::reverse(list.rows.begin(), list.rows.end());
    for (bent_row& row : list.rows)
        row.shown = row.stamp.to_string().replace(10, 1, " ").substr(0, 19);
    const auto source = api_of(list).list({.rows = "/rows", .since = "since", .until = "until"},
                                          pagewalk::by_token({.next = "/cursor", .param = "cursor"}),
                                          newest_first(stamped()));
    const auto count = [&source] { return std::ranges::distance(pagewalk::rows(source)); };
    CHECK_THROWS_WITH(count(), doctest::Contains("`cap`"));
}

TEST_CASE("a deletion and an insert that cancel out do not make a stale total the end") {
    bent_list list{bent_list::numbered(201)};
    list.total_for = [](std::uint64_t, std::uint64_t) { return 200U; };
    std::optional<bent_row> gone;
    bool has_cancelled = false;
    const auto server = [&](const pagewalk::request& question) {
        const bool is_beyond = pagewalk::testing::query_value(question, "page") == "3";
        if (gone)
            list.rows.insert(list.rows.begin(), *std::exchange(gone, std::nullopt));
        else if (is_beyond && !std::exchange(has_cancelled, true))
            gone = list.take(1);
        return list(question);
    };
    const outcome seen =
        walk(api_of(server).list({.rows = "/rows", .total = "/total"}, by_page(), stamped()));
    CHECK(has_cancelled);
    CHECK(seen.has("201"));
}

TEST_CASE("a shuffle that shows only when the first page is read again holds the mark") {
    bent_list list{bent_list::numbered(150, at(1), 0s)};
    list.rows.back().stamp = at(999'990);
    list.before = [&list](std::size_t n) {
        if (n > 2)
            std::swap(list.rows[10], list.rows[11]);
    };
    const auto server = [&list](const pagewalk::request& question) {
        const bool is_later = pagewalk::testing::query_value(question, "offset").value_or("0") != "0";
        list.rows[120].id = is_later ? 50 : 121;
        return list(question);
    };
    const auto source =
        changes(api_of(server).list(counted, by_offset({.size_param = "size"}), stamped()), newest_seen());
    const outcome second = attempt(source, attempt(source).saved);
    CHECK_FALSE(second.has("121"));
    CHECK(second.mark().empty());
}

TEST_CASE("a row that a shuffle loses is an error on a list with no versions") {
    bent_list list{bent_list::numbered(150)};
    list.before = [&list](std::size_t n) {
        if (n != 2 && n != 3)
            return;
        std::swap(list.rows[49], list.rows[99]);
        std::swap(list.rows[10], list.rows[119]);
    };
    fails(attempt(api_of(list).list({.rows = "/rows", .total = "/total"}, by_offset({.size_param = "size"}))),
          error_kind::incomplete, "sort by something unique");
}

TEST_CASE("a list of just that length passes the test, and `trust.uncapped` spares it") {
    bent_list list{bent_list::numbered(1000)};
    pagewalk::endpoint where = bare;
    const auto read = [&] {
        return walk(
            changes(api_of(list).list(where, by_offset({.size_param = "size"}), stamped()), newest_seen()));
    };
    const outcome tested = read();
    CHECK(tested.proven());
    where.trust.uncapped = true;
    CHECK(read().report.requests < tested.report.requests);
}

TEST_CASE("a list that stops well before its total is an error, after its rows are stored") {
    bent_list list{.rows = bent_list::numbered(2600), .most_results = 730};
    const auto source =
        changes(api_of(list).list(counted, by_offset({.size_param = "size"}), stamped()), newest_seen());
    timed_mirror copy;
    is_error(failure([&] { return copy.sync(source); }), error_kind::incomplete, "730 rows came, of 2600");
    CHECK(copy.store.size(source.stream()) == 730);
    list.most_results = UINT64_MAX;
    copy.sync(source);
    CHECK(copy.lost(source, list) == 0);
}

TEST_CASE("a total that may be the page's length proves no end at which a replica refuses") {
    bent_list list{
        .rows = bent_list::numbered(101),
        .offset_for = [](std::uint64_t offset,
                         std::uint64_t) { return offset > 0 ? std::nullopt : std::optional(offset); },
        .total_for = [](std::uint64_t, std::uint64_t) { return 100; }};
    CHECK_FALSE(attempt(api_of(list).list(counted, pagewalk::by_page())).proven());
}

TEST_CASE("a 404 past a full last page is a doubt, and no error") {
    paged_list list{paged_list::numbered(200), {.most = 100, .fixed = true, .past_end = past_end::not_found}};
    const outcome seen = walk(api_of(list).list({.rows = "/rows"}, by_page()));
    CHECK(seen.keys == run_of(1, 200));
    CHECK(seen.unproven());
}

TEST_CASE_TEMPLATE("one full page from a server that ignores the size ends in a few requests", Cursor,
                   by_offset, by_page) {
    bent_list list{.rows = bent_list::numbered(100), .size_for = [](std::uint64_t) { return 100; }};
    std::size_t insert_at = 0;
    SUBCASE("though its rows differ on every read") {
        list.differs = [](std::int64_t) { return true; };
    }
    for (const std::size_t request : {2U, 3U, 4U}) {
        SUBCASE(("though a row is inserted before request " + std::to_string(request)).c_str()) {
            insert_at = request;
        }
    }
    list.before = [&](std::size_t n) {
        list.rows.insert(list.rows.begin(), n == insert_at ? 1 : 0, bent_row{101, at(1'000'000)});
    };
    const auto source = changes(
        api_of(list).list({.rows = "/rows"}, Cursor({.size_param = "size"}), stamped()), newest_seen());
    timed_mirror copy;
    CHECK(copy.sync(source).requests <= 12);
    CHECK(copy.sync(source).requests <= 12);
    CHECK(copy.lost(source, list) == 0);
}

TEST_CASE("a request that tests the server is retried like any other, and given up") {
    bent_list list{bent_list::numbered(250)};
    auto failing = [&list](const pagewalk::request& question) {
        return pagewalk::testing::query_value(question, "since") ? pagewalk::response{.status = 503}
                                                                 : list(question);
    };
    const outcome seen = attempt(
        changes(api_of(failing).list(counted, by_offset({.size_param = "size"}), stamped()), newest_seen()));
    fails(seen, error_kind::refused, "gave up");
    CHECK(seen.mark().empty());
}

} // namespace
} // namespace doubt_test
