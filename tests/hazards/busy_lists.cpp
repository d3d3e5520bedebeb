#include <support/bent_list.hpp>

// Honest servers whose lists change at an awkward moment. That is no reason to fail.
namespace busy_lists_test {
namespace {
using namespace check;

TEST_CASE("a deletion takes away the second page, after the first has named it") {
    bent_list list{bent_list::numbered(101)};
    const auto server = [&list](const pagewalk::request& question) {
        if (!pagewalk::testing::query_value(question, "page"))
            return list(question);
        if (list.rows.size() > 100)
            list.take(7);
        return pagewalk::response{.status = 404};
    };
    const outcome seen = walk(api_of(server).list({.rows = "/rows"}, pagewalk::by_link(), stamped()));
    CHECK(seen.has("101"));
    CHECK(seen.proven());
}

TEST_CASE("a short only page may name a next one that is not there") {
    bent_list list{bent_list::numbered(7)};
    const auto server = [&list](const pagewalk::request& question) {
        pagewalk::response answer = list(question);
        answer.headers.add("Link", R"(<?page=2>; rel="next")");
        return pagewalk::testing::query_value(question, "page") ? pagewalk::response{.status = 404} : answer;
    };
    CHECK(distinct(walk(api_of(server).list({.rows = "/rows", .total = "/total"}, pagewalk::by_link()))) ==
          7);
}

TEST_CASE("one refusal after a short page that says more is no end") {
    bent_list list{.rows = bent_list::numbered(9), .size_for = [](std::uint64_t) { return 3U; }};
    bool has_refused = false;
    const auto server = [&](const pagewalk::request& question) {
        const bool refuses = list.requests == 1 && !std::exchange(has_refused, true);
        return refuses ? pagewalk::response{.status = 404} : list(question);
    };
    CHECK(distinct(walk(api_of(server).list({.rows = "/rows", .more = "/more"},
                                            pagewalk::by_offset({.size_param = "size"})))) == 9);
}

TEST_CASE("a 404 at an odd offset is no end, where rows are filtered out") {
    bent_list list{.rows = bent_list::numbered(250), .hides = [](std::int64_t id) { return id % 33 == 0; }};
    const auto server = [&list](const pagewalk::request& question) {
        const int offset = std::stoi(pagewalk::testing::query_value(question, "offset").value_or("0"));
        const int size = std::stoi(pagewalk::testing::query_value(question, "size").value());
        return offset % size != 0 ? pagewalk::response{.status = 404} : list(question);
    };
    CHECK(distinct(walk(api_of(server).list({.rows = "/rows"}, pagewalk::by_offset({.size_param = "size"}),
                                            stamped()))) == 243);
}

TEST_CASE("one refusal after a page that was cut to the server's size is no end") {
    for (const int status : {400, 404}) {
        CAPTURE(status);
        bent_list list{.rows = bent_list::numbered(25), .size_for = [](std::uint64_t) { return 10U; }};
        bool has_refused = false;
        const auto server = [&](const pagewalk::request& question) {
            const int offset = std::stoi(pagewalk::testing::query_value(question, "offset").value_or("0"));
            const bool refuses =
                offset > 0 && (offset < 10 || (offset == 10 && !std::exchange(has_refused, true)));
            return refuses ? pagewalk::response{.status = status} : list(question);
        };
        const outcome seen = walk(
            api_of(server).list({.rows = "/rows"}, pagewalk::by_offset({.size_param = "size"}), stamped()));
        CHECK(distinct(seen) == 25);
    }
}

TEST_CASE("rows that enter at the front while a reader pauses are not missing") {
    bent_list list{bent_list::numbered(250)};
    std::reverse(list.rows.begin(), list.rows.end());
    std::uint64_t added = 0;
    list.total_for = [&added](std::uint64_t, std::uint64_t total) { return total + added; };
    const auto source = api_of(list).list({.rows = "/rows", .total = "/total"},
                                          pagewalk::by_token({.next = "/cursor", .param = "cursor"}),
                                          newest_first(stamped()));
    const auto first = pagewalk::rows(source);
    CHECK(std::ranges::distance(first | pagewalk::limit(150)) == 150);
    added = 400;
    CHECK(std::ranges::distance(pagewalk::rows(source, {.from = first.position()})) == 100);
}

TEST_CASE("pages of a fixed size get through recent rows, though an edit moves one before each request") {
    bent_list list{bent_list::numbered(600, at(999'900), 100ms)};
    list.before = [&list](std::size_t n) {
        bent_row edited = list.take(list.rows[20].id);
        edited.stamp = at(1'000'000 + static_cast<std::int64_t>(n));
        list.rows.push_back(edited);
    };
    const outcome seen = walk(api_of(list).list({.rows = "/rows"}, pagewalk::by_link(), stamped()));
    CHECK(distinct(seen) == 600);
    CHECK(list.requests < 60);
}

} // namespace
} // namespace busy_lists_test
