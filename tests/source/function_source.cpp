#include <support/check.hpp>

#include <algorithm>
#include <memory>
#include <numeric>

namespace function_source_test {
namespace {

using namespace check;
using pagewalk::completeness;
using pagewalk::page;
using pagewalk::position;

std::vector<int> one_to(int last) {
    std::vector<int> numbers(static_cast<std::size_t>(last));
    std::iota(numbers.begin(), numbers.end(), 1);
    return numbers;
}

template <class Row>
std::vector<Row> slice(const std::vector<Row>& all, std::size_t skip, std::size_t most) {
    const auto part = std::span(all).subspan(std::min(skip, all.size()));
    return {part.begin(), part.begin() + static_cast<std::ptrdiff_t>(std::min(most, part.size()))};
}

template <class Range>
auto collect(Range&& range) {
    std::vector<std::ranges::range_value_t<Range>> all;
    std::ranges::copy(range, std::back_inserter(all));
    return all;
}

page<std::string> letters(const position& at) {
    if (!at.token)
        return {.rows = {"a", "b"}, .next = "gap"};
    if (at.token == "gap")
        return {.next = "end"};
    return {.rows = {"c"}};
}

struct item {
    int key;
    int version;
    pagewalk::change change = pagewalk::change::upsert;
};

const pagewalk::source_settings named{.stream = {.api = "own", .resource = "items"}};

TEST_CASE("a bare function is paged by token, past an empty page") {
    const auto all = pagewalk::rows(letters);
    CHECK(all.report().requests == 0);
    CHECK(keys(all) == "a b c");
    CHECK(all.report().requests == 3);
    CHECK(all.report().completeness == completeness::server_cursor);
}

TEST_CASE("a function can be synced once it has a name") {
    const auto with_name =
        pagewalk::source(letters, pagewalk::by_token(), {.stream = {.resource = "letters"}});
    pagewalk::memory_store<std::string> mirror;
    CHECK(pagewalk::sync(with_name, mirror).written == 3);
    CHECK(pagewalk::sync(with_name, mirror).written == 0);
}

TEST_CASE("by_offset and by_page over a function lose no row when earlier ones are deleted") {
    std::vector<int> list = one_to(60);
    const auto fetch_from = [&list](std::size_t skip, std::size_t most) {
        auto found = slice(list, skip, most);
        list.erase(list.begin());
        return found;
    };
    pagewalk::any_source<int> numbers =
        pagewalk::source([&](const position& at) { return fetch_from(at.offset, at.size); },
                         pagewalk::by_offset({.size = 20}));
    SUBCASE("by offset") {}
    SUBCASE("by page") {
        numbers =
            pagewalk::source([&](const position& at) { return fetch_from((at.page - 1) * at.size, at.size); },
                             pagewalk::by_page({.size = 20}));
    }
    const auto all = pagewalk::rows(numbers);
    CHECK(collect(all) == one_to(60));
    CHECK(all.report().completeness == completeness::proven);
}

TEST_CASE("a function with a fixed page size is read whole, and the walk is unproven") {
    const auto fetch = [](const position& at) { return slice(one_to(35), (at.page - 1) * 10, 10); };
    const auto all = pagewalk::rows(pagewalk::source(fetch, pagewalk::by_page(), {.fixed_size = true}));
    CHECK(collect(all) == one_to(35));
    CHECK(all.report().completeness == completeness::unproven);
}

TEST_CASE("a function that ignores the position is an error") {
    const auto fetch = [](const position& at) { return slice(one_to(50), 0, at.size); };
    is_error(failure([&] {
                 return collect(pagewalk::rows(pagewalk::source(fetch, pagewalk::by_offset({.size = 10}))));
             }),
             error_kind::broken_contract, "ignores the position");
}

TEST_CASE("by_last_key gives a function the last row's key") {
    std::string asked;
    const auto fetch = [&asked](const position& at) {
        asked += at.token.value_or("start") + ' ';
        return slice(one_to(5), std::stoul(at.token.value_or("0")), at.size);
    };
    CHECK(keys(pagewalk::rows(pagewalk::source(fetch, pagewalk::by_last_key({.size = 2})))) == "1 2 3 4 5");
    CHECK(asked == "start 2 4 5 ");
}

TEST_CASE("single_page calls a function once, and it may return a reference") {
    const std::vector<int> list = one_to(3);
    const auto fetch = [&list](const position&) -> const std::vector<int>& { return list; };
    const auto all = pagewalk::rows(pagewalk::source(fetch, pagewalk::single_page()));
    CHECK(keys(all) == "1 2 3");
    CHECK(all.report().requests == 1);
    CHECK(list == one_to(3));
}

TEST_CASE("by_link over a function follows its tokens") {
    CHECK(keys(pagewalk::rows(pagewalk::source(letters, pagewalk::by_link()))) == "a b c");
}

TEST_CASE("reanchor over a function crosses a tie that is longer than a page") {
    std::vector<item> list;
    for (const int key : one_to(40))
        list.push_back({key, key > 5 && key < 30 ? 6 : key});
    bool narrows = true;
    SUBCASE("the function narrows by since") {}
    SUBCASE("the function ignores since") {
        narrows = false;
    }
    const auto fetch = [&](const position& at) {
        std::vector<item> since = list;
        std::erase_if(since, [&](const item& each) { return narrows && each.version < at.since; });
        return slice(since, at.offset, at.size);
    };
    const auto items = pagewalk::source<pagewalk::order::oldest_first>(
        fetch, pagewalk::reanchor(pagewalk::by_offset({.size = 8})));
    CHECK(keys(pagewalk::rows(items)) == keys(list));
}

TEST_CASE("a function's declared order is checked") {
    const auto fetch = [](const position&) { return std::vector<item>{{1, 9}, {2, 3}}; };
    const auto items = pagewalk::source<pagewalk::order::oldest_first>(fetch, pagewalk::single_page());
    is_error(failure([&] { return keys(pagewalk::rows(items)); }), error_kind::broken_contract,
             "oldest first");
}

TEST_CASE("a durable token resumes a function's feed, and its tombstones remove rows") {
    std::vector<item> log{{1, 1}, {2, 2}, {3, 3}};
    const auto fetch = [&log](const position& at) {
        const std::size_t from = std::stoul(at.token.value_or("0"));
        return page<item>{.rows = slice(log, from, 2),
                          .next = std::to_string(std::min(from + 2, log.size()))};
    };
    const auto feed = pagewalk::changes(pagewalk::source(fetch, pagewalk::by_durable_token(), named),
                                        pagewalk::durable_cursor());
    pagewalk::memory_store<item> mirror;
    CHECK(pagewalk::sync(feed, mirror).written == 3);
    log.push_back({2, 4, pagewalk::change::removal});
    const auto second = pagewalk::sync(feed, mirror);
    CHECK(second.rows == 1);
    CHECK(second.removed == 1);
    CHECK(keys(mirror.snapshot(named.stream) | std::views::values) == "1 3");
    CHECK(mirror.load(named.stream)->mark() == "4");
}

TEST_CASE("a function's mark is the next run's sync token") {
    const auto fetch = [](const position& at) {
        return page<int>{.rows = {at.mark ? 2 : 1}, .mark = at.mark.value_or("") + "x"};
    };
    const auto feed =
        pagewalk::changes(pagewalk::source(fetch, pagewalk::by_token(), named), pagewalk::sync_token());
    pagewalk::memory_store<int> mirror;
    pagewalk::sync(feed, mirror);
    pagewalk::sync(feed, mirror);
    CHECK(mirror.snapshot(named.stream).size() == 2);
    CHECK(mirror.load(named.stream)->mark() == "xx");
}

TEST_CASE("rows below the watermark are dropped for a function that does not narrow") {
    const auto fetch = [](const position&) { return std::vector<item>{{1, 5}, {2, 20}, {3, 9}, {4, 10}}; };
    const auto items = pagewalk::source(fetch, pagewalk::single_page(), named);
    CHECK(keys(pagewalk::rows(pagewalk::changes(items, pagewalk::highest_seen({.from = 10})))) == "2 4");
}

TEST_CASE("the changes of a function need a stream") {
    is_error(failure([] {
                 return pagewalk::changes(pagewalk::source(letters, pagewalk::by_token()),
                                          pagewalk::sync_token());
             }),
             error_kind::bad_setting, "needs a name");
}

TEST_CASE("rows with no key are all handed over, equal ones too") {
    const std::vector<double> list{0.5, 0.5, 1.5, 0.5, 0.5, 2.5, 0.5};
    const auto fetch = [&list](const position& at) { return slice(list, at.offset, at.size); };
    const auto all = pagewalk::rows(pagewalk::source(fetch, pagewalk::by_offset({.size = 3})));
    CHECK(collect(all) == list);
    CHECK(all.report().completeness == completeness::unproven);
}

TEST_CASE("a function's row with an empty key fails, or is set aside") {
    const auto fetch = [](const position&) { return page<std::string>{.rows = {"a", "", "b"}}; };
    is_error(failure([&] { return keys(pagewalk::rows(fetch)); }), error_kind::bad_row,
             "row 1 of a page has an empty key");
    const auto all = pagewalk::rows(fetch, {.set_aside_bad_rows = true});
    CHECK(keys(all) == "a b");
    CHECK(all.report().set_aside == 1);
}

TEST_CASE("rows and the function itself may be move-only") {
    auto fetch = [calls = std::make_unique<int>(0)](const position&) {
        page<std::unique_ptr<int>> made;
        made.rows.push_back(std::make_unique<int>(++*calls));
        if (*calls < 3)
            made.next = std::to_string(*calls);
        return made;
    };
    std::vector<int> seen;
    for (const auto& each : pagewalk::rows(std::move(fetch)))
        seen.push_back(*each);
    CHECK(seen == one_to(3));
}

TEST_CASE("what a function throws passes through, is not retried, and is thrown again") {
    int calls = 0;
    const auto all = pagewalk::rows([&calls](const position&) -> page<int> {
        ++calls;
        throw std::out_of_range("gone");
    });
    CHECK_THROWS_AS(keys(all), std::out_of_range);
    CHECK_THROWS_AS(keys(all), std::out_of_range);
    CHECK(calls == 1);
}

TEST_CASE("a pagewalk::error from a function gains the report so far") {
    const auto fetch = [](const position& at) {
        return at.token ? throw pagewalk::error(error_kind::denied, "no more") : letters(at);
    };
    const auto problem = failure([&] { return keys(pagewalk::rows(fetch)); });
    is_error(problem, error_kind::denied, "no more");
    CHECK(problem.details().report.rows == 2);
}

TEST_CASE("a function whose tokens go round is an error") {
    const auto fetch = [](const position& at) { return page<int>{.next = at.token == "a" ? "b" : "a"}; };
    is_error(failure([&] { return keys(pagewalk::rows(fetch)); }), error_kind::no_progress, "loops");
}

} // namespace
} // namespace function_source_test
