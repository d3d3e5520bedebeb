#include <support/bent_list.hpp>

// Versions that come from a counter. No clock tells which of them are recent.
namespace counters_test {
namespace {
using namespace check;
using pagewalk::by_offset;
using pagewalk::highest_seen;

const pagewalk::endpoint filtered{.rows = "/rows", .since = "since", .until = "until"};
const pagewalk::endpoint counted{.rows = "/rows", .total = "/total", .since = "since"};
const by_offset tens({.size_param = "size", .size = 10});

auto numbers() {
    return pagewalk::sequence("/v");
}

pagewalk::http_source signed_in(paged_list& list, std::string_view token) {
    const pagewalk::api remote(std::ref(list), {.base_url = base_url, .auth = pagewalk::bearer(token)});
    return changes(remote.list(counted, by_offset({.size_param = "size"}), numbers()), highest_seen());
}

TEST_CASE("a change behind the reader and a later one ahead of it are no sign of a cap") {
    paged_list list{paged_list::numbered(100)};
    list.before = [&list](std::size_t n) {
        if (n != 6)
            return;
        list.items[2] = {"new", 101};
        list.items[98].version = 102;
    };
    const auto listing = api_of(list).list(filtered, tens, numbers());
    SUBCASE("to a sync") {
        const auto source = changes(listing, highest_seen());
        const outcome first = walk(source);
        CHECK(first.unproven());
        CHECK(walk(source, first.saved).has("new"));
    }
    SUBCASE("or to a plain listing") {
        CHECK(walk(listing).unproven());
    }
}

TEST_CASE("a row that a cap hides below the mark is an error at once") {
    paged_list list{paged_list::numbered(130), {.order = pagewalk::order::newest_first}};
    const auto capped = [&list](const pagewalk::request& question) {
        const bool is_past =
            std::stoi(pagewalk::testing::query_value(question, "offset").value_or("0")) >= 100;
        return is_past ? rows_reply("") : list(question);
    };
    const auto listing = api_of(capped).list(
        filtered, by_offset({.size_param = "size", .size = 10, .overlap = 0}), newest_first(numbers()));
    fails(attempt(changes(listing, highest_seen())), error_kind::incomplete, "`cap`");
    fails(attempt(listing), error_kind::incomplete, "`cap`");
}

TEST_CASE("a slow commit is not passed for the many rows of one later change") {
    paged_list list{paged_list::numbered(10), {.order = pagewalk::order::oldest_first}};
    list.remove("9");
    for (int i = 0; i < 60; ++i)
        list.put("bulk" + std::to_string(i), 11);
    list.before = [&list](std::size_t n) {
        if (n == 5)
            list.put("slow", 9);
        for (int i = 12; n == 6 && i < 60; ++i)
            list.put(std::to_string(i), i);
    };
    const auto source = changes(api_of(list).list(counted, pagewalk::reanchor(tens), oldest_first(numbers())),
                                highest_seen({.margin = 3}));
    const outcome first = walk(source);
    CHECK((first.has("slow") || walk(source, first.saved).has("slow")));
}

TEST_CASE("no mark follows from a cache's old reply") {
    paged_list list{paged_list::numbered(5)};
    bool is_cached = true;
    const auto front = [&](const pagewalk::request& question) {
        pagewalk::response answer = list(question);
        if (is_cached)
            answer.headers.add("Age", "600");
        return answer;
    };
    const auto source = changes(api_of(front).list(counted, tens, numbers()), highest_seen());
    const outcome second = walk(source, walk(source).saved);
    CHECK(contains(second.report.reason, "cache"));
    CHECK(second.mark().empty());
    is_cached = false;
    CHECK(walk(source, second.saved).mark() == "5");
}

TEST_CASE("a list whose only row changes before each request is read, and gets no mark") {
    paged_list list;
    list.before = [&list](std::size_t n) { list.put("gauge", static_cast<std::int64_t>(n)); };
    const auto source = changes(api_of(list).list(counted, tens, numbers()), highest_seen());
    const outcome second = walk(source, walk(source).saved);
    CHECK(second.has("gauge"));
    CHECK(contains(second.report.reason, "`trust.since`"));
    CHECK(second.mark().empty());
}

TEST_CASE("under a renewed credential, a few rows may all have changed, but not many") {
    paged_list list;
    const auto renew = [&](std::int64_t rows) {
        list.items = paged_list::numbered(rows);
        const outcome first = walk(signed_in(list, "first-token"));
        list.items = paged_list::numbered(rows, 500);
        return attempt(signed_in(list, "renewed-token"), first.saved);
    };
    CHECK(renew(3).keys == "1 2 3");
    fails(renew(30), error_kind::bad_checkpoint, "`scope`");
}

TEST_CASE("wider rights bring a row that is above the first load's, and below the mark") {
    paged_list list{paged_list::parse("A@1 C@2")};
    const outcome first = walk(signed_in(list, "narrow-token"));
    list.put("D", 10);
    const outcome second = walk(signed_in(list, "narrow-token"), first.saved);
    list.items = paged_list::parse("A@1 B@3 C@2 D@10");
    CHECK(walk(signed_in(list, "wide-token"), second.saved).has("B"));
}

TEST_CASE("`reanchor` goes on anchoring where the server cuts every page short") {
    paged_list list{paged_list::numbered(200), {.order = pagewalk::order::oldest_first, .most = 5}};
    const auto server = [&list](const pagewalk::request& question) {
        REQUIRE(std::stoi(pagewalk::testing::query_value(question, "offset").value_or("0")) < 50);
        return list(question);
    };
    const auto listing = api_of(server).list(filtered, pagewalk::reanchor(by_offset({.size_param = "size"})),
                                             oldest_first(numbers()));
    CHECK(walk(listing).keys == run_of(1, 200));
}

TEST_CASE("`reanchor` ends on a list that gains two rows before each request") {
    paged_list list{paged_list::numbered(250), {.order = pagewalk::order::oldest_first}};
    list.before = [&list](std::size_t n) {
        REQUIRE(n < 100);
        for (int i = 0; i < 2; ++i)
            list.put(std::to_string(list.items.size() + 1), std::ssize(list.items) + 1);
    };
    const auto listing = api_of(list).list(filtered, pagewalk::reanchor(by_offset({.size_param = "size"})),
                                           oldest_first(numbers()));
    const outcome seen = walk(changes(listing, highest_seen()));
    CHECK(seen.report.caught_up);
    CHECK(seen.keys.starts_with(run_of(1, 250)));
}

} // namespace
} // namespace counters_test
