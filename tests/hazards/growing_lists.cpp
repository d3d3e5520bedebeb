#include <support/bent_list.hpp>

// Writers add rows before each request and never tire, so no page after the last row is ever empty.
namespace growing_lists_test {
namespace {
using namespace check;
using pagewalk::by_offset;
using pagewalk::by_page;

void keep_adding(bent_list& list, int each) {
    list.before = [&list, each](std::size_t n) {
        for (int i = 0; i < each; ++i)
            list.rows.push_back({std::ssize(list.rows) + 1, at(1'000'000 + static_cast<std::int64_t>(n))});
    };
}

/// Every row up to the last that came is there, and that is one from the walk's own time.
void check_caught_up(const outcome& seen, std::int64_t rows) {
    CHECK(seen.report.caught_up);
    CHECK(std::cmp_greater(distinct(seen), rows));
    CHECK(seen.has(std::to_string(distinct(seen))));
    CHECK_FALSE(seen.has(std::to_string(distinct(seen) + 1)));
    CHECK(seen.report.requests < 100);
}

TEST_CASE_TEMPLATE("a walk by position ends on a growing list, whatever its total says", Cursor, by_offset,
                   by_page) {
    for (const std::int64_t rows : {0, 3, 45, 199, 250}) {
        for (const int each : {1, 2, 7}) {
            for (const int excess : {-1, 0, 1, 110}) { // The first stands for no total.
                CAPTURE(rows);
                CAPTURE(each);
                CAPTURE(excess);
                bent_list list{bent_list::numbered(rows)};
                keep_adding(list, each);
                list.total_for = [excess](std::uint64_t, std::uint64_t total) {
                    return total + static_cast<std::uint64_t>(std::max(excess, 0));
                };
                const pagewalk::endpoint where{.rows = "/rows",
                                               .total = excess < 0 ? pagewalk::field() : "/total"};
                const outcome seen =
                    walk(api_of(list).list(where, Cursor({.size_param = "size"}), stamped()));
                check_caught_up(seen, rows);
                INFO(seen.report.reason);
                CHECK((seen.proven() || excess > 0));
            }
        }
    }
}

TEST_CASE_TEMPLATE("so does a sync of a list that is oldest first", Cursor, by_offset, by_page) {
    const auto check_sync = [](std::int64_t rows, const auto& cursor) {
        CAPTURE(rows);
        bent_list list{bent_list::numbered(rows)};
        keep_adding(list, 1);
        const auto source =
            api_of(list).list({.rows = "/rows", .since = "since"}, cursor, oldest_first(stamped()));
        const outcome seen = walk(changes(source, pagewalk::newest_seen()));
        check_caught_up(seen, rows);
        CHECK(seen.proven());
    };
    for (const std::int64_t rows : {0, 250}) {
        check_sync(rows, Cursor({.size_param = "size"}));
        check_sync(rows, pagewalk::reanchor(Cursor({.size_param = "size"})));
    }
}

TEST_CASE_TEMPLATE("a walk ends though each request finds a row deleted and another added", Cursor, by_offset,
                   by_page) {
    for (const std::int64_t rows : {8, 230}) {
        for (const bool counts_more : {false, true}) {
            CAPTURE(rows);
            CAPTURE(counts_more);
            bent_list list{bent_list::numbered(rows)};
            list.before = [&list](std::size_t) {
                list.rows.push_back({list.rows.back().id + 1, at(1'000'000)});
                list.rows.erase(list.rows.begin() + 1, list.rows.begin() + 2);
            };
            list.total_for = [](std::uint64_t, std::uint64_t total) { return total + 1; };
            const pagewalk::endpoint where{.rows = "/rows",
                                           .total = counts_more ? "/total" : pagewalk::field()};
            const outcome seen = walk(api_of(list).list(where, Cursor({.size_param = "size"}), stamped()));
            for (const bent_row& row : list.rows)
                CHECK((row.id > rows || seen.has(std::to_string(row.id))));
            CHECK(list.requests < 100);
        }
    }
}

TEST_CASE("pages that are cut to a few rows are not taken for a growing end") {
    bent_list list{bent_list::numbered(400)};
    list.size_for = [&list](std::uint64_t asked) {
        return list.requests < 3 ? asked : 4 + (list.requests % 2);
    };
    CHECK(distinct(walk(api_of(list).list({.rows = "/rows"}, by_offset({.size_param = "size"})))) == 400);
}

/// Serves the rows after the id in `after`, and always names the next.
auto after_key(bent_list& list) {
    return [&list](pagewalk::request question) {
        const std::string after = pagewalk::testing::query_value(question, "after").value_or("0");
        question.url = pagewalk::detail::with_query(question.url, "offset", after);
        pagewalk::response answer = list(question);
        const std::size_t last = std::min<std::size_t>(std::stoull(after) + 100, list.rows.size());
        answer.body.insert(1, pagewalk::detail::cat({R"("last":")", last, "\","}));
        return answer;
    };
}

TEST_CASE("a walk by key ends on a growing list") {
    for (const std::int64_t rows : {0, 3, 250}) {
        bent_list list{bent_list::numbered(rows)};
        keep_adding(list, 2);
        auto server = after_key(list);
        check_caught_up(
            walk(api_of(server).list({.rows = "/rows"}, pagewalk::by_last_key({.param = "after"}))), rows);
    }
}

TEST_CASE("so does one by keyset") {
    bent_list list{bent_list::numbered(250)};
    keep_adding(list, 2);
    auto server = after_key(list);
    check_caught_up(
        walk(api_of(server).list({.rows = "/rows"}, pagewalk::by_keyset({.parts = {{"/id", "after"}}}))),
        250);
}

TEST_CASE("a durable feed ends its sync, and the next goes on from there") {
    bent_list list{bent_list::numbered(250)};
    keep_adding(list, 1);
    auto server = after_key(list);
    const auto feed =
        changes(api_of(server).list({.rows = "/rows"},
                                    pagewalk::by_durable_token({.next = "/last", .param = "after"})),
                pagewalk::durable_cursor());
    const outcome first = walk(feed);
    check_caught_up(first, 250);
    CHECK(walk(feed, first.saved).keys.starts_with(std::to_string(distinct(first) + 1) + ' '));
}

TEST_CASE("short pages of a quiet list are watched seldom, and end nothing") {
    bent_list list{.rows = bent_list::numbered(600), .size_for = [](std::uint64_t) { return 3U; }};
    auto server = after_key(list);
    CHECK(distinct(walk(api_of(server).list({.rows = "/rows"}, pagewalk::by_last_key({.param = "after"})))) ==
          600);
    CHECK(list.requests < 210);
}

} // namespace
} // namespace growing_lists_test
