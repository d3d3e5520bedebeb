#include <support/bent_list.hpp>

#include <mutex>

// Links and tokens that hold a page number or an offset.
namespace hidden_positions_test {
namespace {
using namespace check;
using pagewalk::by_link;
using pagewalk::by_token;
using pagewalk::completeness;

template <class Transport>
std::vector<pagewalk::http_source> dialects(Transport& list, const pagewalk::trust_settings& trust = {}) {
    const auto feed = [&](const auto& cursor) {
        return changes(
            api_of(list).list({.rows = "/rows", .since = "since", .stable_order = true, .trust = trust},
                              cursor, stamped()),
            pagewalk::newest_seen());
    };
    return {feed(by_link({.size_param = "size"})),
            feed(by_link({.next = "/offset_link", .size_param = "size"})),
            feed(by_token({.next = "/next_page", .param = "page", .size_param = "size"})),
            feed(by_token({.next = "/next", .param = "token", .size_param = "size"})),
            feed(by_token({.next = "/relay", .param = "relay", .size_param = "size"}))};
}

TEST_CASE("one deletion a request loses no row, and the walk is proven") {
    bent_list list;
    list.before = [&list](std::size_t) { list.rows.erase(list.rows.begin()); };
    for (int dialect = 0; const pagewalk::http_source& source : dialects(list)) {
        INFO("dialect ", dialect++);
        list.rows = bent_list::numbered(2000);
        timed_mirror copy;
        const pagewalk::report done = copy.sync(source);
        CHECK(copy.lost(source, list) == 0);
        CHECK(done.completeness == completeness::proven);
        CHECK(done.requests <= 32);
    }
}

TEST_CASE("where the size cannot be chosen, each edge is bridged") {
    bent_list list{.rows = bent_list::numbered(1000), .size_for = [](std::uint64_t) { return 100; }};
    list.before = [&list](std::size_t n) {
        list.rows.erase(list.rows.begin(), list.rows.begin() + (n % 5 == 2 && n < 30 ? 1 : 0));
    };
    const auto source =
        changes(api_of(list).list({.rows = "/rows"}, by_link(), stamped()), pagewalk::newest_seen());
    timed_mirror copy;
    CHECK(copy.sync(source).completeness == completeness::unproven);
    CHECK(copy.lost(source, list) == 0);
}

TEST_CASE("`trust.tokens` follows them as they are") {
    bent_list list{bent_list::numbered(1950)};
    for (const pagewalk::http_source& source : dialects(list, {.since = true, .tokens = true})) {
        const outcome seen = walk(source);
        CHECK(seen.report.requests == 20);
        CHECK(seen.report.completeness == completeness::server_cursor);
    }
}

TEST_CASE("opaque tokens, and numbers that are the last row's key, cost one request a page") {
    bent_list list{bent_list::numbered(1950)};
    for (const auto& [next, param] : {std::pair("/cursor", "cursor"), std::pair("/next", "token")}) {
        const outcome seen =
            walk(api_of(list).list({.rows = "/rows"}, by_token({.next = next, .param = param})));
        CHECK(seen.report.rows == 1950);
        CHECK(seen.report.requests == 20);
        CHECK(seen.report.completeness == completeness::server_cursor);
    }
}

TEST_CASE("a walk by such links is resumed across deletions") {
    bent_list list;
    for (const pagewalk::http_source& source : dialects(list)) {
        list.rows = bent_list::numbered(700);
        const auto first = pagewalk::rows(source);
        CHECK(keys(first | pagewalk::limit(330)) == run_of(1, 330));
        list.rows.erase(list.rows.begin(), list.rows.begin() + 60);
        const outcome rest{
            keys(pagewalk::rows(source, {.from = pagewalk::position::parse(first.position().to_string())}))};
        for (int id = 331; id <= 700; ++id)
            CHECK(rest.has(std::to_string(id)));
    }
}

TEST_CASE("a walk that stops inside a page which has yet to join still goes back for the rows before it") {
    bent_list list{bent_list::numbered(900)};
    list.before = [&list](std::size_t n) {
        list.rows.erase(list.rows.begin(), list.rows.begin() + (n == 2 ? 1 : 0));
    };
    const auto source = api_of(list).list({.rows = "/rows"}, by_link({.size_param = "size", .size = 250}));
    const auto first = pagewalk::rows(source);
    const std::string before = keys(first | pagewalk::limit(400));
    const outcome all{before + ' ' + keys(pagewalk::rows(source, {.from = first.position()}))};
    CHECK(distinct(all) == 900);
}

TEST_CASE("a key inside a token that only seemed to be an offset is followed as it is") {
    const auto keyset =
        [](const pagewalk::request& question) { // The token is a row's group and id. Row 4 is filtered out.
            const std::string token =
                pagewalk::testing::query_value(question, "token").value_or("70000000_0");
            const std::pair after(std::stoi(token), std::stoi(token.substr(9)));
            std::string rows;
            std::string next;
            for (int id = 1, taken = 0; id <= 20 && next.empty(); ++id) {
                const int group = id <= 9 ? 70'000'000 : 70'000'001;
                if (std::pair(group, id) > after && id != 4)
                    rows += (rows.empty() ? "" : " ") + std::to_string(id);
                if (std::pair(group, id) > after && ++taken == 2 && id < 20)
                    next = std::to_string(group) + '_' + std::to_string(id);
            }
            return rows_reply(rows, R"("next":")" + next + '"');
        };
    const outcome seen =
        walk(api_of(keyset).list({.rows = "/rows"}, by_token({.next = "/next", .param = "token"})));
    CHECK(seen.keys == "1 2 3 " + run_of(5, 20));
    CHECK(seen.report.requests < 30);
}

TEST_CASE("inserts that repeat a page end no chain, though the total is only the page's length") {
    bent_list list{.rows = bent_list::numbered(450),
                   .total_for = [](std::uint64_t, std::uint64_t) { return 100; }};
    list.before = [&list](std::size_t n) {
        for (std::int64_t id = 1000; n == 2 && id < 1100; ++id)
            list.rows.insert(list.rows.begin(), {id, at(id)});
    };
    CHECK(distinct(walk(api_of(list).list({.rows = "/rows", .total = "/total"},
                                          by_token({.next = "/cursor", .param = "cursor"})))) == 450);
}

TEST_CASE("such links are read ahead" * doctest::test_suite("threads")) {
    bent_list list{bent_list::numbered(3000)};
    std::reverse(list.rows.begin(), list.rows.end()); // So that no offset is the last row's key.
    std::mutex turn;
    auto shared = [&](const pagewalk::request& question) {
        const std::scoped_lock lock(turn);
        return list(question);
    };
    for (const pagewalk::http_source& source : dialects(shared)) {
        timed_mirror copy{.concurrency = 8};
        const pagewalk::report done = copy.sync(source);
        CHECK(copy.lost(source, list) == 0);
        CHECK(done.completeness == completeness::proven);
        CHECK(done.serial_because == "");
    }
}

TEST_CASE("a server that refuses the tokens which it did not give is still read whole") {
    bent_list list{bent_list::numbered(450, at(1), 1s)};
    for (bent_row& row : list.rows)
        row.id *= 7;
    list.offset_for = [](std::uint64_t offset, std::uint64_t) {
        return offset % 100 == 0 ? std::optional(offset) : std::nullopt;
    };
    CHECK(distinct(walk(
              api_of(list).list({.rows = "/rows"}, by_token({.next = "/next", .param = "token"})))) == 450);
}

TEST_CASE("a chain whose pages mostly repeat each other is misdescribed") {
    bent_list list{bent_list::numbered(2000)};
    const auto numbered =
        [&list](const pagewalk::request& question) { // Its token is a page number, and is sent as an offset.
            pagewalk::response answer = list(question);
            answer.headers.add(
                "X-Next",
                std::to_string(std::stoi(pagewalk::testing::query_value(question, "offset").value_or("1")) +
                               1));
            return answer;
        };
    const by_token mistaken({.next = pagewalk::field::header("X-Next"), .param = "offset"});
    fails(attempt(api_of(numbered).list({.rows = "/rows"}, mistaken)), error_kind::broken_contract,
          "`next` and `param`");
}

} // namespace
} // namespace hidden_positions_test
