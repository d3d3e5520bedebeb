#include "shop.hpp"

#include <pagewalk/describe/check.hpp>

#include <support/bent_list.hpp>

namespace check_claims_test {
namespace {

using namespace shop_support;
using pagewalk::verdict;

const std::string filters =
    R"("rows": "/items", "key": "/id", "total": "/total", "more": "/more", "since": "since", "until": "until")";
const std::string followed =
    R"(, "version": {"timestamp": {"at": "/updated", "zone": "Z"}}, "policy": {"newest_seen": {}})";

std::string paged(const std::string& cursor) {
    return R"("endpoint": {"stable_order": true, )" + filters + R"(}, "cursor": )" + cursor + followed;
}

const std::string tokens =
    paged(R"({"by_token": {"next": "/next", "param": "after", "size_param": "limit"}})");
const std::string numbers = paged(R"({"by_page": {"param": "page", "size_param": "limit"}})");
const std::string offsets = paged(R"({"by_offset": {"param": "offset", "size_param": "limit"}})");
const std::string last_keys = paged(R"({"by_last_key": {"param": "after", "size_param": "limit"}})");
const std::string sorted = R"("endpoint": {"query": {"sort": "updated"}, )" + filters +
                           R"(}, "cursor": {"reanchor": {"by_page": {"size_param": "limit"}}},
       "version": {"timestamp": {"at": "/updated"}, "order": "oldest_first"})";

/// The settings that fail, the claims that hold, or the notes.
std::string outcome(shop& server, const std::string& list, verdict wanted = verdict::fails) {
    std::string all;
    for (const pagewalk::finding& each :
         pagewalk::check({with_list(list), std::ref(server)}, "items", on_virtual_time())) {
        if (each.verdict != wanted)
            continue;
        all += all.empty() ? "" : " ";
        if (wanted == verdict::fails)
            all += each.setting;
        else
            all += wanted == verdict::note ? each.text : each.claim;
    }
    return all;
}

TEST_CASE("check: every claim of a right description holds, in a few dozen requests") {
    for (const std::size_t count : {12U, 100U, 250U}) {
        CAPTURE(count);
        shop server(count);
        CHECK(outcome(server, tokens, verdict::holds) ==
              "rows size next position key version more total since until");
        CHECK(outcome(server, last_keys, verdict::holds) ==
              "rows size next position key version more total since until");
        CHECK(outcome(server, numbers, verdict::holds) ==
              "rows size position key version more total since until");
        CHECK(outcome(server, offsets, verdict::holds) ==
              "rows size position key version more total since until");
        CHECK(outcome(server, sorted, verdict::holds) ==
              "rows size position key version order more total since until");
        CHECK(server.requests <= 5 * 24);
    }
}

TEST_CASE("check: no claim of a right description fails while the list changes, or is very short or long") {
    for (unsigned seed = 1; seed <= 12; ++seed) {
        for (const std::string& list : {tokens, numbers, offsets, last_keys, sorted}) {
            CAPTURE(seed);
            CAPTURE(list);
            shop server(seed == 1 ? 1500 : 60 + (seed * 10));
            server.chance.seed(seed);
            server.writes = 1 + (seed % 4);
            server.largest = seed % 2 == 0 ? 30 : 100;
            CHECK(outcome(server, list).empty());
            CHECK(server.requests <= 72);
            shop tiny(seed - 1);
            CHECK(outcome(tiny, list).empty());
        }
    }
}

TEST_CASE("check: a wrong setting fails and is named, in a list that is quiet or changing") {
    struct mistake {
        const std::string& list;
        const char* right;
        const char* wrong;
        const char* named;
    };
    for (const mistake& each : std::initializer_list<mistake>{
             {tokens, R"("/items")", R"("/data")", "endpoint.rows"},
             {tokens, R"("/items")", R"("/tags")", "endpoint.rows"},
             {tokens, R"("/items")", R"("/data", "rows_optional": true)", "endpoint.rows"},
             {tokens, "/id", "/uid", "endpoint.key"},
             {tokens, "/id", "/kind", "endpoint.key"},
             {numbers, "/id", "/shelf", "endpoint.key"},
             {tokens, "/id", "/updated", "endpoint.key"},
             {tokens, "/updated", "/link", "version"},
             {tokens, "/next", "/cursor", "cursor.by_token.next"},
             {tokens, "/next", "/shop", "cursor.by_token.param"},
             {tokens, R"("after")", R"("cursor")", "cursor.by_token.param"},
             {tokens, R"("limit")", R"("n")", "cursor.by_token.size_param"},
             {last_keys, R"("after")", R"("from")", "cursor.by_last_key.param"},
             {numbers, R"("page")", R"("p")", "cursor.by_page.param"},
             {numbers, R"("page")", R"("offset")", "cursor.by_page.param"},
             {numbers, R"("page")", R"("page", "from_zero": true)", "cursor.by_page.param"},
             {offsets, R"("offset")", R"("page")", "cursor.by_offset.param"},
             {tokens, "/more", "/open", "endpoint.more"},
             {tokens, "/more", "/other", "endpoint.more"},
             {tokens, "/total", "/count", "endpoint.total"},
             {tokens, "/total", "/shown", "endpoint.total"},
             {tokens, "/total", "/newest", "endpoint.total"},
             {numbers, "/total", "/shown", "endpoint.total"},
             {numbers, "/total", "/newest", "endpoint.total"},
             {sorted, R"("sort")", R"("order")", "version.order"},
             {tokens, R"("Z"})", R"("Z"}, "order": "newest_first")", "version.order"},
             {tokens, R"(: "since")", R"(: "from")", "endpoint.since"},
             {tokens, R"(: "since")", R"(: "created_since")", "endpoint.since"},
             {tokens, R"(: "since")", R"(: "later_than")", "endpoint.bounds.inclusive"},
             {tokens, R"("since", "until": "until")", R"("until")", "endpoint.since"},
             {tokens, R"(: "until")", R"(: "to")", "endpoint.until"},
             {tokens, R"({"newest_seen": {}})", R"({"server_mark": {"at": "/mark"}})",
              "policy.server_mark.at"},
             {tokens, R"({"newest_seen": {}})", R"({"sync_token": {"at": "/mark"}})",
              "policy.sync_token.at"}}) {
        for (const std::size_t writes : {0U, 1U}) {
            CAPTURE(std::string(each.wrong));
            CAPTURE(writes);
            shop server(250);
            server.writes = writes;
            CHECK(outcome(server, replaced(each.list, each.right, each.wrong)) == std::string(each.named));
        }
    }
}

TEST_CASE(
    "check: pages that count from 0, a second page that is not described, and a bound in another zone") {
    shop server(250);
    server.first_page = 0;
    CHECK(outcome(server, numbers) == "cursor.by_page.param");
    CHECK(outcome(server, paged(R"({"single_page": {}})")) == "cursor");
    for (const pagewalk::duration off : {-30min, 30min}) {
        server.zone_error = off;
        CHECK(outcome(server, tokens) == "endpoint.since endpoint.until");
    }
}

TEST_CASE("check: an `until` that is read as a date fails on a newest-first list too") {
    check::bent_list list{.rows = check::bent_list::numbered(3000, check::at(86'400), 1h), .until_step = 24h};
    std::reverse(list.rows.begin(), list.rows.end());
    list.rows.resize(1001);
    const pagewalk::description described(with_list(R"("endpoint": {"rows": "/rows", "until": "until"},
        "cursor": {"by_token": {"next": "/next", "param": "token", "size_param": "size", "size": 5}},
        "version": {"timestamp": {"at": "/v"}, "order": "newest_first"})"),
                                          std::ref(list));
    CHECK(std::ranges::any_of(pagewalk::check(described, "items", on_virtual_time()), [](const auto& each) {
        return each.claim == "until" && each.verdict == verdict::fails;
    }));
}

TEST_CASE("check: a long list is counted in larger pages") {
    shop server(3000);
    CHECK(contains(outcome(server, tokens, verdict::holds), "total"));
    CHECK(outcome(server, replaced(tokens, "/total", "/newest")) == "endpoint.total");
}

TEST_CASE("check: an order that an edit changes is not stable") {
    shop server(50);
    server.writes = 1;
    CHECK(outcome(server, replaced(sorted, R"("query")", R"("stable_order": true, "query")")) ==
          "endpoint.stable_order");
    CHECK(outcome(server, numbers, verdict::holds).ends_with("stable_order"));
}

TEST_CASE("check: a filter that compares text holds, since a walk respells its bounds") {
    shop server(250);
    server.compares_text = true;
    CHECK(outcome(server, tokens, verdict::holds).ends_with("since until"));
}

TEST_CASE("check: it notes a cut size, restless fields, a link that hides a page number, and no Date") {
    shop server(250);
    CHECK(outcome(server, tokens, verdict::note).empty());
    server.largest = 30;
    server.signs = true;
    server.links = true;
    const std::string notes =
        outcome(server, R"("endpoint": {"rows": "/items"}, "cursor": {"by_link": {"size_param": "limit"}})",
                verdict::note);
    CHECK(contains(notes, "is cut to 30"));
    CHECK(contains(notes, "change: /link"));
    CHECK(contains(notes, "position in `page`"));

    const auto capped = [&server](const pagewalk::request& question) {
        pagewalk::response answer =
            number(question, "page", 1) > 5 ? pagewalk::response{400, {}, "{}"} : server(question);
        answer.headers.clear();
        return answer;
    };
    std::string all;
    for (const pagewalk::finding& each :
         pagewalk::check({with_list(numbers), capped}, "items", on_virtual_time()))
        all += each.verdict == verdict::note ? each.text : "";
    CHECK(contains(all, "cap on results"));
    CHECK(contains(all, "no Date"));
}

TEST_CASE("check: a denial is an error, a wrong path fails, and neither shows the secret") {
    int status = 401;
    const auto echo = [&status](const pagewalk::request& question) {
        return pagewalk::response{
            status, {}, R"({"message":")" + *question.headers.find("Authorization") + R"("})"};
    };
    const pagewalk::description described(with_list(tokens, R"(, "auth": {"bearer": {"env": "T"}})"), echo,
                                          {.environment = [](const std::string&) { return "open-sesame"; }});
    is_error(failure([&] { return pagewalk::check(described, "items"); }), error_kind::denied, "Bearer ***");
    status = 404;
    const pagewalk::finding found = pagewalk::check(described, "items").at(0);
    CHECK(found.setting == "endpoint.path");
    CHECK(contains(found.text, "Bearer ***"));
}

} // namespace
} // namespace check_claims_test
