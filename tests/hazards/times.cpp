#include <support/bent_list.hpp>

// Versions and filters that are coarser, or in another zone, than they seem.
namespace times_test {
namespace {
using namespace check;
using pagewalk::by_offset;
using pagewalk::newest_seen;

TEST_CASE("where versions are dates, one row of tomorrow hides none of today") {
    bent_list list{.rows = {{.id = 1, .shown = "2031-03-03"},
                            {.id = 2, .shown = "2031-03-04"},
                            {.id = 3, .shown = "2031-03-05"}}};
    const auto source =
        changes(api_of(list).list({.rows = "/rows", .total = "/total"}, by_offset({.size_param = "size"}),
                                  pagewalk::timestamp("/v", {.zone = 0min, .pattern = "%Y-%m-%d"})),
                newest_seen());
    timed_mirror copy{.now = nine_o_clock};
    copy.sync(source);
    list.rows.push_back({.id = 4, .shown = "2031-03-04"});
    copy.sync(source);
    CHECK(copy.lost(source, list) == 0);
}

TEST_CASE("a filter in local time loses nothing in summer, or in the hour that spring skips") {
    const pagewalk::instant spring = pagewalk::parse_instant("2031-03-09T10:00:00Z"); // 02:00 becomes 03:00.
    bent_list list;
    const auto add = [&](pagewalk::instant time) {
        const auto zone = time < spring ? -8h : -7h;
        list.rows.push_back({std::ssize(list.rows) + 1, time, pagewalk::detail::spell_in(time, zone)});
    };
    auto local = [&](pagewalk::request question) {
        if (const auto since = pagewalk::testing::query_value(question, "since")) {
            const pagewalk::instant as_winter = pagewalk::parse_instant(since->substr(0, 19) + "-08:00");
            if (as_winter >= spring && as_winter < spring + 1h)
                return pagewalk::response{.status = 400, .body = R"({"message":"no such time"})"};
            question.url = pagewalk::detail::with_query(
                question.url, "since", (as_winter < spring ? as_winter : as_winter - 1h).to_string());
        }
        return list(question);
    };
    const auto source =
        changes(api_of(local).list({.rows = "/rows",
                                    .total = "/total",
                                    .since = "since",
                                    .bounds = {.pattern = "%Y-%m-%dT%H:%M:%S"}},
                                   pagewalk::reanchor(by_offset({.size_param = "size", .size = 5})),
                                   oldest_first(pagewalk::timestamp("/v", {.zone = -8h}))),
                newest_seen());
    timed_mirror copy{.now = ((spring - pagewalk::instant()) / 1s) - 5400};
    for (int hour = 0; hour < 6; ++hour) {
        for (int minute = -58; minute < 0; minute += 7)
            add(at(copy.now + (minute * 60L)));
        copy.sync(source);
        CHECK(copy.lost(source, list) == 0);
    }
}

TEST_CASE("a list with `cap.span` that has been idle for years is polled in a request or two") {
    bent_list list{.rows = bent_list::numbered(30, at(1000), 1000s), .longest_span = 24h * 31};
    const auto source = changes(api_of(list).list({.rows = "/rows",
                                                   .total = "/total",
                                                   .since = "since",
                                                   .until = "until",
                                                   .bounds = {.earliest = at(0)},
                                                   .cap = {.span = 24h * 31}},
                                                  by_offset({.size_param = "size"}), stamped()),
                                newest_seen());
    timed_mirror copy{.now = 3L * 365 * 86'400};
    copy.sync(source);
    CHECK(copy.sync(source).requests <= 2);
    list.rows.push_back({31, at(copy.now - 3700)}); // A slow commit.
    copy.sync(source);
    CHECK(copy.lost(source, list) == 0);
}

} // namespace
} // namespace times_test
