#include <support/paging.hpp>

#include <algorithm>
#include <iterator>
#include <ranges>

namespace by_position_test {
namespace {
using namespace check;
using pagewalk::by_offset;
using pagewalk::by_page;
using pagewalk::endpoint;
using pagewalk::order;

const endpoint bare{.rows = "/rows"};
const endpoint counted{.rows = "/rows", .total = "/total"};

template <class Cursor>
Cursor sized(std::uint64_t size) {
    return Cursor({.size_param = "size", .size = size});
}

TEST_CASE("a page number overlaps by varying the size") {
    paged_list list{paged_list::numbered(250)};
    const auto seen = walk(api_of(list).list(counted, by_page({.size_param = "size", .overlap = 1})));
    CHECK(seen.keys == run_of(1, 250));
    CHECK(list.queries ==
          std::vector<std::string>{"page=1&size=100", "page=2&size=99", "page=3&size=98", "page=4&size=98"});
    CHECK(seen.proven());
    CHECK(seen.report.duplicates == 3);
}

TEST_CASE(
    "a total that is met on a page of an untried size is no end, since the server may have used its own") {
    paged_list list{paged_list::numbered(150)};
    const auto seen = walk(api_of(list).list(counted, by_page({.size_param = "size", .overlap = 1})));
    CHECK(seen.keys == run_of(1, 150));
    CHECK(list.queries.size() == 3);
    CHECK(seen.proven());
}

TEST_CASE_TEMPLATE("every length, size and end signal gives each row once", Cursor, by_offset, by_page) {
    const std::vector<endpoint> signals{bare,
                                        counted,
                                        {.rows = "/rows", .more = "/more"},
                                        {.rows = "/rows", .pages = "/pages"},
                                        {.rows = "/rows", .remaining = "/remaining"}};
    for (std::size_t signal = 0; signal < signals.size(); ++signal) {
        for (const std::uint64_t size : {1U, 2U, 3U, 5U}) {
            for (const int length : {0, 1, 2, 3, 5, 6, 11}) {
                for (const past_end beyond :
                     {past_end::empty_page, past_end::not_found, past_end::last_page}) {
                    // Without a count of rows or a flag, a repeated last page looks like an ignored position.
                    if (beyond == past_end::last_page && (signal == 0 || signals[signal].pages))
                        continue;
                    INFO("signal ", signal, ", size ", size, ", length ", length, ", past the end ", beyond);
                    paged_list list{paged_list::numbered(length), {.past_end = beyond}};
                    const auto seen = attempt(api_of(list).list(signals[signal], sized<Cursor>(size)));
                    CHECK(seen.keys == run_of(1, length));
                    CHECK(std::string(seen.problem ? seen.problem->what() : "") == "");
                }
            }
        }
    }
}

TEST_CASE_TEMPLATE("rows that vanish from the part read pull none behind the reader", Cursor, by_offset,
                   by_page) {
    for (const endpoint& where : {bare, counted}) {
        paged_list list{paged_list::numbered(5)};
        list.before = [&](std::size_t n) {
            if (n == 2)
                list.items.erase(list.items.begin(), list.items.begin() + 2);
        };
        const auto seen = walk(api_of(list).list(where, sized<Cursor>(2)));
        for (const char* key : {"3", "4", "5"})
            CHECK(seen.has(key));
    }
}

TEST_CASE_TEMPLATE("without a version, an edited row is no proof of its place", Cursor, by_offset, by_page) {
    paged_list list{paged_list::parse("A B C D E")};
    list.before = [&](std::size_t n) {
        if (n == 2) {
            list.put("A", 0);
            list.put("C", 0);
        }
    };
    CHECK(walk(api_of(list).list(counted, sized<Cursor>(3))).has("D"));
}

TEST_CASE_TEMPLATE("a slide of many pages is stepped back over", Cursor, by_offset, by_page) {
    for (const endpoint& where : {bare, counted}) {
        paged_list list{paged_list::numbered(400), {.past_end = past_end::not_found}};
        list.before = [&](std::size_t n) {
            if (n == 16)
                list.items.erase(list.items.begin() + 5, list.items.begin() + 200);
        };
        const auto seen = walk(api_of(list).list(where, sized<Cursor>(20)));
        CHECK(seen.keys == run_of(1, 400));
        CHECK(seen.proven());
    }
}

TEST_CASE_TEMPLATE("a size that the server cuts is learned, with or without an echo", Cursor, by_offset,
                   by_page) {
    for (const endpoint& where : {bare, counted}) {
        for (const pagewalk::field& echo : {pagewalk::field(), pagewalk::field("/size")}) {
            paged_list list{paged_list::numbered(100), {.most = 17}};
            const auto seen =
                walk(api_of(list).list(where, Cursor({.size_param = "size", .size = 50, .size_echo = echo})));
            CHECK(seen.keys == run_of(1, 100));
            CHECK(seen.proven());
            CHECK(seen.report.requests <= 12);
        }
    }
}

TEST_CASE_TEMPLATE("a short page is not the end", Cursor, by_offset, by_page) {
    paged_list list{paged_list::numbered(6), {.most = 2}};
    CHECK(walk(api_of(list).list(bare, sized<Cursor>(5))).keys == run_of(1, 6));
}

TEST_CASE_TEMPLATE("a size that the server cuts midway loses nothing", Cursor, by_offset, by_page) {
    for (const endpoint& where : {counted, endpoint{.rows = "/rows", .more = "/more"}}) {
        paged_list list{paged_list::numbered(60)};
        list.before = [&](std::size_t n) { list.habits.most = n < 3 ? 10 : 6; };
        const auto seen = walk(api_of(list).list(where, sized<Cursor>(10)));
        for (int key = 1; key <= 60; ++key)
            CHECK(seen.has(std::to_string(key)));
    }
}

TEST_CASE_TEMPLATE("a refused size is lowered to the one in the message", Cursor, by_offset, by_page) {
    paged_list list{paged_list::numbered(20), {.most = 7, .refuses = true}};
    const auto seen = walk(api_of(list).list(counted, sized<Cursor>(100)));
    CHECK(seen.keys == run_of(1, 20));
    CHECK(list.queries.at(1).ends_with("size=7"));
}

TEST_CASE("a refusal that names no limit halves the size, and ends in an error") {
    script http;
    http.then({.status = 400, .body = R"({"message":"bad size"})"}, 4);
    fails(attempt(api_of(http).list(counted, sized<by_offset>(8))), error_kind::refused, "bad size");
    CHECK(query_of(http.requests().at(3)) == "offset=0&size=1");
}

TEST_CASE("pages of a fixed size are checked by reading the one before again, and are unproven") {
    paged_list list{paged_list::numbered(7), {.most = 3, .fixed = true}};
    const auto seen = walk(api_of(list).list(counted, by_page()));
    CHECK(seen.keys == run_of(1, 7));
    CHECK(list.queries ==
          std::vector<std::string>{"page=1", "page=2", "page=1", "page=3", "page=2", "page=4"});
    CHECK(seen.unproven());
    CHECK(contains(seen.report.reason, "reading the page before again"));
}

TEST_CASE("pages of a fixed size still catch a row that slid back") {
    paged_list list{paged_list::numbered(9), {.most = 3, .fixed = true}};
    list.before = [&](std::size_t n) { list.remove(n == 2 ? "1" : ""); };
    const auto seen = walk(api_of(list).list(counted, by_page()));
    for (int key = 2; key <= 9; ++key)
        CHECK(seen.has(std::to_string(key)));
}

TEST_CASE("an edge that no size straddles leaves the walk unproven") {
    paged_list list{paged_list::numbered(5)};
    const auto seen = walk(api_of(list).list(counted, sized<by_page>(2)));
    CHECK(seen.keys == run_of(1, 5));
    CHECK(seen.unproven());
}

TEST_CASE("with no total, a short page costs two requests more, unless it is trusted") {
    const endpoint trusted{.rows = "/rows", .trust = {.short_page = true}};
    paged_list one{paged_list::numbered(1)};
    CHECK(walk(api_of(one).list(bare, sized<by_offset>(5))).report.requests == 3);
    CHECK(walk(api_of(one).list(trusted, sized<by_offset>(5))).report.requests == 1);
    paged_list list{paged_list::numbered(7)};
    CHECK(walk(api_of(list).list(trusted, sized<by_offset>(5))).report.requests == 2);
    const auto seen = walk(api_of(list).list(bare, sized<by_offset>(5)));
    CHECK(seen.report.requests == 4);
    CHECK(seen.proven());
}

TEST_CASE("a 404 for the first page is an error, not an empty list") {
    script http{{.status = 404, .body = "{}"}};
    fails(attempt(api_of(http).list(bare, by_page())), error_kind::refused, "404");
}

TEST_CASE_TEMPLATE("a 404 where the total says there are rows is never a proven end", Cursor, by_offset,
                   by_page) {
    paged_list list{paged_list::numbered(30)};
    auto broken = [&](const pagewalk::request& question) {
        const std::string query = query_of(question);
        return query.starts_with("page=1&") || query.starts_with("offset=0&")
                   ? list(question)
                   : pagewalk::response{.status = 404, .body = "{}"};
    };
    const auto seen = attempt(api_of(broken).list(counted, sized<Cursor>(5)));
    CHECK((seen.problem || seen.unproven()));
}

TEST_CASE("the total may be on the first page only") {
    script http{rows_reply("A B C", R"("total":6)"), rows_reply("C D E"), rows_reply("E F"), rows_reply("")};
    const auto seen = walk(api_of(http).list(counted, sized<by_offset>(3)));
    CHECK(seen.keys == "A B C D E F");
    CHECK(seen.proven());
}

TEST_CASE("tied rows that change their order leave the walk unproven") {
    auto shuffling = [](const pagewalk::request& question) {
        const auto offset = pagewalk::testing::query_value(question, "offset");
        const char* later = offset == "1" ? "B A" : "A";
        return rows_reply(offset == "0" ? "A B" : later, R"("total":3)");
    };
    const auto seen = walk(api_of(shuffling).list(counted, sized<by_offset>(2)));
    CHECK(seen.unproven());
    CHECK(contains(seen.report.reason, "fewer rows than its total"));
}

TEST_CASE_TEMPLATE("ties in a new order on every request are never called proven with a row missing", Cursor,
                   by_offset, by_page) {
    for (std::uint64_t seed = 1; seed <= 60; ++seed) {
        const pagewalk::testing::virtual_clock random(seed);
        paged_list list{paged_list::numbered(15), {.order = order::oldest_first}};
        for (item& each : list.items)
            each.version /= 4;
        list.before = [&](std::size_t) {
            for (std::size_t i = list.items.size(); i > 1; --i)
                std::swap(list.items[i - 1], list.items[random.below(i)]);
        };
        const auto seen = attempt(api_of(list).list(counted, sized<Cursor>(5), dated()));
        INFO("seed ", seed, ": ", seen.keys);
        CHECK((seen.report.rows == 15 || !seen.proven()));
    }
}

TEST_CASE_TEMPLATE("a server that ignores the position is an error", Cursor, by_offset, by_page) {
    for (const endpoint& where : {bare, counted}) {
        script http;
        http.then(rows_reply("A B C D E", R"("total":50)"), 20);
        fails(attempt(api_of(http).list(where, sized<Cursor>(5))), error_kind::broken_contract,
              "ignores the position");
    }
}

TEST_CASE_TEMPLATE("an ignored position is not hidden by a front that changes with every request", Cursor,
                   by_offset, by_page) {
    for (const bool grows : {true, false}) {
        for (const endpoint& where : {counted, endpoint{.rows = "/rows", .pages = "/pages"}}) {
            paged_list list{paged_list::numbered(30)};
            auto deaf = [&](pagewalk::request question) {
                if (grows)
                    list.items.insert(list.items.begin(), {"new" + std::to_string(list.items.size())});
                else if (list.items.size() > 15)
                    list.items.erase(list.items.begin());
                question.url = base_url + "?size=" + pagewalk::testing::query_value(question, "size").value();
                return list(question);
            };
            const auto seen = attempt(
                changes(api_of(deaf).list(where, sized<Cursor>(7), dated()), pagewalk::newest_seen()));
            INFO("handed over: ", seen.trail);
            CHECK((seen.problem || seen.unproven()));
            CHECK(seen.mark().empty());
        }
    }
}

TEST_CASE("a later window that begins with the same row and reaches further is progress") {
    paged_list list{paged_list::numbered(60)};
    list.before = [&](std::size_t n) {
        if (n % 2 == 0 && n < 40)
            list.items.insert(list.items.begin(), {"new" + std::to_string(n)});
        else if (n > 1 && n < 40)
            list.items.erase(list.items.begin());
    };
    CHECK(walk(api_of(list).list(counted, sized<by_page>(4))).has("60"));
}

TEST_CASE("the same rows at a later offset prove nothing when the list slid by just that much") {
    paged_list list{paged_list::numbered(12), {.order = order::newest_first}};
    list.before = [&](std::size_t n) {
        for (int i = 13; n == 2 && i < 17; ++i)
            list.put(std::to_string(i), i);
    };
    const auto seen = walk(api_of(list).list(counted, sized<by_offset>(5), dated()));
    for (int key = 1; key <= 12; ++key)
        CHECK(seen.has(std::to_string(key)));
    CHECK(seen.proven());
}

TEST_CASE_TEMPLATE("inserts that outpace the reader are pinned by until, or are an error", Cursor, by_offset,
                   by_page) {
    paged_list list{paged_list::numbered(30), {.order = order::newest_first}};
    std::int64_t next = 2000;
    list.before = [&](std::size_t n) {
        for (int i = 0; n > 1 && i < 12; ++i, ++next)
            list.items.push_back({std::to_string(next), next});
    };
    endpoint where = counted;
    SUBCASE("with until") {
        where.until = "until";
        const auto seen = walk(api_of(list).list(where, sized<Cursor>(5), newest_first(dated())), {}, 1000);
        for (int key = 1; key <= 30; ++key)
            CHECK(seen.has(std::to_string(key)));
        CHECK(contains(list.queries.back(), "until=1001"));
    }
    SUBCASE("without") {
        const Cursor steer({.size_param = "size", .size = 5, .patience = 10});
        fails(attempt(api_of(list).list(where, steer, newest_first(dated()))), error_kind::no_progress,
              "until");
    }
}

TEST_CASE("an overlap of 0 pages plainly, and is unproven") {
    paged_list list{paged_list::numbered(7)};
    const auto seen =
        walk(api_of(list).list(counted, by_page({.size_param = "size", .size = 3, .overlap = 0})));
    CHECK(seen.keys == run_of(1, 7));
    CHECK(seen.report.requests == 4);
    CHECK(seen.unproven());
}

TEST_CASE("rows whose content differs on every read are joined by key, and are unproven") {
    paged_list list{paged_list::numbered(12)};
    list.before = [&](std::size_t n) {
        for (item& each : list.items)
            each.content = n;
    };
    const auto seen = walk(api_of(list).list(counted, sized<by_offset>(5)));
    CHECK(seen.has("12"));
    CHECK(contains(seen.report.reason, "declare a version"));
}

TEST_CASE("page numbers may count from zero, and travel in a POST body") {
    script http{rows_reply("A B", R"("total":2)"), rows_reply("")};
    const by_page steer({.param = pagewalk::param::body("/paging/page"),
                         .size_param = pagewalk::param::body("/paging/size"),
                         .from_zero = true});
    CHECK(walk(api_of(http).list({.body = R"({"q":1})", .rows = "/rows", .total = "/total"}, steer)).keys ==
          "A B");
    CHECK(http.requests().at(0).method == "POST");
    CHECK(http.requests().at(0).body == R"({"q":1,"paging":{"page":0,"size":100}})");
}

TEST_CASE_TEMPLATE("a resumed walk joins the earlier one though the list slid meanwhile", Cursor, by_offset,
                   by_page) {
    paged_list list{paged_list::numbered(40)};
    const auto source = api_of(list).list(counted, sized<Cursor>(7));
    const auto first = pagewalk::rows(source);
    CHECK(keys(first | pagewalk::limit(20)) == run_of(1, 20));
    list.items.erase(list.items.begin(), list.items.begin() + 9);
    const auto rest = pagewalk::rows(source, {.from = first.position()});
    CHECK(keys(rest).ends_with(run_of(21, 40)));
}

TEST_CASE_TEMPLATE("a quiet list read a few rows at a time gives each row once", Cursor, by_offset, by_page) {
    for (const bool fixed : {false, true}) {
        for (const std::size_t step : {1U, 3U, 4U, 9U}) {
            paged_list list{paged_list::numbered(22), {.most = 4, .fixed = fixed}};
            const auto source = api_of(list).list(counted, sized<Cursor>(4));
            std::string read;
            pagewalk::position from;
            for (std::size_t taken = 0; taken < 22 + step; taken += step) {
                const auto part = pagewalk::rows(source, {.from = from});
                const std::string more = keys(part | pagewalk::limit(step));
                read += (read.empty() || more.empty() ? "" : " ") + more;
                from = pagewalk::position::parse(part.position().to_string());
            }
            INFO("fixed ", fixed, ", step ", step);
            CHECK(read == run_of(1, 22));
        }
    }
}

TEST_CASE("resuming again and again does not wear the page size down") {
    paged_list list{paged_list::numbered(300)};
    const auto source = api_of(list).list(counted, sized<by_page>(20));
    pagewalk::position from;
    for (int first = 1; first < 300; first += 25) {
        const auto part = pagewalk::rows(source, {.from = from});
        CHECK(keys(part | pagewalk::limit(25)) == run_of(first, first + 24));
        from = pagewalk::position::parse(part.position().to_string());
        CHECK(std::max(from.size, from.notes.largest) == 20);
    }
}

TEST_CASE("a walk that resumes an unproven one is unproven") {
    paged_list list{paged_list::numbered(23)};
    const auto source = api_of(list).list(counted, sized<by_page>(4)); // No size straddles offset 12.
    const auto first = pagewalk::rows(source);
    CHECK(keys(first | pagewalk::limit(19)) == run_of(1, 19));
    const auto rest =
        pagewalk::rows(source, {.from = pagewalk::position::parse(first.position().to_string())});
    CHECK(keys(rest) == run_of(20, 23));
    CHECK(contains(rest.report().reason, "resumes was unproven"));
}

TEST_CASE("a resumed walk is unproven if a row changes places with one that was read before") {
    paged_list list{paged_list::numbered(50)};
    list.before = [&](std::size_t n) {
        if (n == 4)
            std::swap(list.items[4], list.items[42]);
    };
    for (const pagewalk::http_source& source :
         std::vector<pagewalk::http_source>{api_of(list).list(counted, sized<by_offset>(10)),
                                            api_of(list).list(counted, sized<by_offset>(10), dated())}) {
        list.items = paged_list::numbered(50);
        list.queries.clear();
        const auto first = pagewalk::rows(source);
        CHECK(keys(first | pagewalk::limit(12)) == run_of(1, 12));
        const auto rest = pagewalk::rows(source, {.from = first.position()});
        CHECK_FALSE(contains(keys(rest), "43"));
        CHECK(rest.report().completeness == pagewalk::completeness::unproven);
        CHECK(contains(rest.report().reason, "fewer rows than its total"));
    }
}

TEST_CASE("a last page that is repeated past the end of a list that shrank is the end") {
    for (const endpoint& where : {counted, endpoint{.rows = "/rows", .more = "/more"}}) {
        paged_list list{paged_list::numbered(5), {.past_end = past_end::last_page}};
        list.before = [&](std::size_t n) { list.remove(n == 4 ? "5" : ""); };
        CHECK(walk(api_of(list).list(where, sized<by_page>(2))).keys == run_of(1, 4));
    }
}

TEST_CASE("a total that the rows go past is not believed") {
    paged_list list{paged_list::parse("A B C D E F")};
    auto http = [&list](const pagewalk::request& question) {
        pagewalk::response answer = list(question);
        answer.body.replace(answer.body.find(R"("total":6)"), 9, R"("total":4)");
        return answer;
    };
    CHECK(walk(api_of(http).list(counted, sized<by_offset>(3))).keys == "A B C D E F");
}

TEST_CASE("rows without a key may be equal") {
    const std::vector<double> all{.5, .5, 1.5, .5, .5, 2.5, .5};
    const auto source = pagewalk::source(
        [&all](const pagewalk::position& from) {
            const auto part = all | std::views::drop(from.offset) | std::views::take(from.size);
            return pagewalk::page<double>{.rows = {part.begin(), part.end()}, .total = all.size()};
        },
        by_offset({.size = 3}));
    std::vector<double> read;
    const auto walked = pagewalk::rows(source);
    std::ranges::copy(walked, std::back_inserter(read));
    CHECK(read == all);
    CHECK(walked.report().completeness == pagewalk::completeness::unproven);
}

TEST_CASE("a size of 0 is refused") {
    is_error(failure([] { return by_page({.size = 0}); }), error_kind::bad_setting, "size");
}

} // namespace
} // namespace by_position_test
