#include <support/paging.hpp>

// What a walk checks on behalf of every policy.
namespace policy_test {
namespace {
using namespace check;
using pagewalk::newest_seen;

const pagewalk::endpoint filtered{.rows = "/rows", .since = "since", .trust = {.since = true}};
const pagewalk::by_token tokens({.next = "/next", .param = "c"});

pagewalk::http_source of_tenant(script& http, const char* scope) {
    return changes(
        pagewalk::api(http, {.base_url = base_url, .scope = scope}).list(filtered, tokens, dated()),
        newest_seen());
}

TEST_CASE("another stream's, policy's or kind's checkpoint is refused before any request") {
    script http;
    const auto source = of_tenant(http, "north");
    const std::string mark = at(5).to_string();
    fails(attempt(source, {{of_tenant(http, "south").stream(), "newest_seen", mark}}),
          error_kind::bad_checkpoint, "south");
    fails(attempt(source, {{source.stream(), "server_mark", mark}}), error_kind::bad_checkpoint,
          "server_mark");
    fails(attempt(source, {{source.stream(), "newest_seen", "17"}}), error_kind::bad_checkpoint, "17");
    CHECK(http.requests().empty());
}

TEST_CASE("two tenants in one store share neither rows nor checkpoint") {
    script http{rows_reply("A@90"), rows_reply("B@20")};
    pagewalk::memory_store store;
    sync(of_tenant(http, "north"), store);
    sync(of_tenant(http, "south"), store);
    CHECK(query_of(http.requests().at(1)).empty());
    CHECK(store.snapshot(of_tenant(http, "south").stream()).size() == 1);
    CHECK(store.load(of_tenant(http, "north").stream()).value().mark() == at(90 - 300).to_string());
}

TEST_CASE("each parent's list has its own mark") {
    script http{rows_reply("A@90"), rows_reply("B@20")};
    pagewalk::memory_store store;
    for (const char* parent : {"1", "2"}) {
        pagewalk::endpoint where = filtered;
        where.path = pagewalk::path("parents", parent, "children");
        CHECK(sync(changes(api_of(http).list(where, tokens, dated()), newest_seen()), store).written == 1);
        CHECK(query_of(http.requests().back()).empty());
    }
}

TEST_CASE("a page against the declared order is an error, and none of it is handed over") {
    script http{rows_reply("A@2 B@1"), rows_reply("A@1 B@2")};
    const auto rising = attempt(api_of(http).list(filtered, tokens, oldest_first(dated())));
    fails(rising, error_kind::broken_contract, "declared oldest first");
    CHECK(rising.trail.empty());
    fails(attempt(api_of(http).list(filtered, tokens, newest_first(dated()))), error_kind::broken_contract,
          "declared newest first");
}

TEST_CASE("pages that go back on an oldest-first list are an error") {
    script http{rows_reply("A@50", R"("next":"p")"), rows_reply("B@40")};
    fails(attempt(api_of(http).list(filtered, tokens, oldest_first(dated()))), error_kind::broken_contract,
          "declared oldest first");
}

TEST_CASE("a filter that gives more than was asked for loses nothing") {
    script http{rows_reply("A@10 B@500"), rows_reply("A@10 B@500 C@600")};
    const auto source = of_tenant(http, "north");
    const auto second = walk(source, walk(source).saved);
    CHECK(second.has("C"));
    CHECK(second.report.caught_up);
}

struct after_every_page {
    static constexpr std::string_view name = "after_every_page";
    static void start(const std::optional<std::string>& /*saved*/, pagewalk::position& /*at*/) {}
    static std::optional<std::string> advance(const pagewalk::page_info& page,
                                              const pagewalk::progress& /*now*/) {
        return std::string(page.rows.back().key);
    }
};

TEST_CASE("a policy of your own is given no checkpoint while there is a gap") {
    paged_list list{paged_list::numbered(4), {.most = 2, .fixed = true}};
    const auto pages = api_of(list).list({.rows = "/rows", .total = "/total"}, pagewalk::by_page());
    CHECK(walk(changes(pages, after_every_page())).trail == "1 2 [2] 3 4 [4]");
}

} // namespace
} // namespace policy_test
