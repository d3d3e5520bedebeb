#include "shop.hpp"

#include <pagewalk/describe/draft.hpp>

namespace draft_test {
namespace {

using namespace shop_support;

/// Drafts, and requires that the draft passes its check and lists every row.
pagewalk::draft working_draft(const pagewalk::any_transport& http, std::size_t rows,
                              const std::string& query = "") {
    pagewalk::draft made = pagewalk::describe(base_url + "/items" + query, http, {}, on_virtual_time());
    INFO(made.json);
    for (const pagewalk::finding& each : made.findings)
        CHECK_MESSAGE(each.verdict != pagewalk::verdict::fails, each.text);
    pagewalk::memory_store<> store;
    CHECK(pagewalk::sync(pagewalk::description(made.json, http).source("items"), store, on_virtual_time())
              .written == rows);
    return made;
}

bool guessed(const pagewalk::draft& made, std::string_view words) {
    return std::ranges::any_of(made.guesses,
                               [words](const std::string& each) { return contains(each, words); });
}

TEST_CASE("describe: a token, a size, a total, a version and its filter are found, and guesses are named") {
    shop server(250);
    server.compares_text = true;
    const pagewalk::draft made = working_draft(std::ref(server), 250, "?colour=red+wine&limit=7&colour=%22");
    for (const char* part :
         {R"("query": {"colour": ["red wine", "\""]})", R"("rows": "/items")", R"("total": "/total")",
          R"("since": "since")", R"("stable_order": true)", R"("updated": "timestamp")",
          R"({"by_token": {"next": "/next", "param": "after", "size_param": "limit"}})"})
        CHECK_MESSAGE(contains(made.json, part), made.json);
    CHECK(guessed(made, "to be in UTC"));
    CHECK(guessed(made, "`stable_order`"));
}

TEST_CASE(
    "describe: page numbers are found in a link or by trying, from 0 or 1, with any size parameter or none") {
    for (unsigned variant = 0; variant < 8; ++variant) {
        CAPTURE(variant);
        shop server(90);
        server.tokens = false;
        server.links = (variant & 1U) != 0;
        server.first_page = (variant & 2U) != 0 ? 0 : 1;
        server.size_param = (variant & 4U) != 0 ? "per_page" : "unheard";
        const pagewalk::draft made = working_draft(std::ref(server), 90);
        CHECK(contains(made.json, "by_page"));
        CHECK(contains(made.json, "from_zero") == (server.first_page == 0));
        CHECK(contains(made.json, "per_page") == (server.size_param == "per_page"));
    }
}

TEST_CASE("describe: a claim that fails is withdrawn, and said to be") {
    shop server(250);
    server.zone_error = 3h;
    const pagewalk::draft made = working_draft(std::ref(server), 250);
    CHECK_FALSE(contains(made.json, "since"));
    CHECK(guessed(made, "`since` is left out"));
}

TEST_CASE("describe: a list that comes whole, with an odd key and epoch times") {
    const auto whole = [](const pagewalk::request&) {
        return ok(
            R"([{"kind":1,"sku":"a","modified":1900000000000},{"kind":1,"sku":"b","modified":1900000000001}])");
    };
    const pagewalk::draft made = working_draft(whole, 2);
    CHECK(contains(made.json, "single_page"));
    CHECK(contains(made.json, "epoch_millis"));
    CHECK(guessed(made, "/sku"));
}

TEST_CASE("describe: a list that has a size and no second page is asked for with a large size") {
    const auto limited = [](const pagewalk::request& question) {
        const int size = std::stoi(pagewalk::testing::query_value(question, "limit").value_or("20"));
        std::string rows = R"([{"id":0})";
        for (int id = 1; id < std::min(size, 150); ++id)
            rows += R"(,{"id":)" + std::to_string(id) + '}';
        return size > 1000 ? pagewalk::response{.status = 400} : ok(rows + ']');
    };
    CHECK(guessed(working_draft(limited, 150), "when 1000 rows are asked for"));
}

TEST_CASE("describe: a URL that gives no rows is an error that says why") {
    const auto drafting = [](const pagewalk::response& answer, const std::string& url = base_url) {
        return failure([&] {
            return pagewalk::describe(
                url, [&](const pagewalk::request&) { return answer; }, {}, on_virtual_time());
        });
    };
    is_error(drafting(ok(R"({"items":[]})")), error_kind::bad_reply, "a list that has rows");
    is_error(drafting(ok("<html></html>")), error_kind::refused, "HTML");
    is_error(drafting({404, {}, "{}"}), error_kind::refused, "404");
    is_error(drafting({401, {}, "{}"}), error_kind::denied, "401");
    is_error(drafting({}, "api.example/items"), error_kind::bad_setting, "http://");
}

TEST_CASE("describe: a number's column holds more than the first page shows") {
    const auto http = [](const pagewalk::request&) {
        return ok(R"([{"id":1,"ownerId":7,"paid":20,"lat":45.123456789012345,"big":12345678901234567890}])");
    };
    const std::string json = working_draft(http, 1).json;
    for (const char* column : {R"("id": "integer")", R"("ownerId": "integer")", R"("paid": "real")",
                               R"("lat": "real")", R"("big": "decimal")"})
        CHECK_MESSAGE(contains(json, column), json);
}

TEST_CASE("describe: a key in the URL is sent, and reaches neither the draft nor a message") {
    const auto http = [](const pagewalk::request& question) {
        const bool known = param_of(question, "api_key") == "open-sesame";
        return known ? ok(R"([{"id":1}])") : pagewalk::response{401, {}, "unknown: " + question.url};
    };
    const auto draft_of = [&http](const std::string& query, const std::string& api = "{}") {
        return pagewalk::describe(base_url + "/items?sort_key=a&" + query, http, {.api = api},
                                  on_virtual_time());
    };
    const pagewalk::draft made = draft_of("api_key=open-sesame");
    CHECK(!contains(made.json, "sesame"));
    CHECK(contains(made.json, R"("sort_key": "a")"));
    CHECK(guessed(made, "PAGEWALK_URL_KEY"));
    const pagewalk::description described(made.json, http,
                                          {.environment = [](const std::string&) { return "open-sesame"; }});
    CHECK(keys(pagewalk::rows(described.source("items"))) == "1");
    for (const char* query : {"api_key=wrong-sesame", "api_key=open-sesame&token=other-sesame"})
        CHECK(!contains(failure([&] { return draft_of(query); }).what(), "sesame"));
}

} // namespace
} // namespace draft_test
