#include "support/bent_list.hpp"
#include "support/stored_samples.hpp"

#include <pagewalk/send/idempotency_key.hpp>

namespace formats_test {
namespace {

using namespace check;
using namespace check::samples;

TEST_CASE("a checkpoint of format 1 resumes") {
    const folder home;
    pagewalk::checkpoint_file file(copy_of("checkpoint", home), [](const pagewalk::batch<>&) {});
    script http{ok(locco_page("", 0)), ok(locco_page("", 0))}; // The second is for the test of the filter.
    pagewalk::sync(locco_at(http).changes("employees"), file, on_virtual_time());
    CHECK(asked(http.requests().at(0), "modifiedSince") == "2026-03-01T10:00:01Z");
}

TEST_CASE("a checkpoint that holds the server's own text sends it back") {
    script http{ok(R"({"items":[],"totalCount":0})")};
    const auto saved = pagewalk::checkpoint::parse(line_of("checkpoint-with-text"));
    for (const auto& batch : pagewalk::batches(earhiva_at(http).changes("inbound"), saved))
        CHECK(batch.upserts().empty());
    CHECK(asked(http.requests().at(0), "dateFrom") == "2026-03-01T10:55:00.1230000+01:00");
}

TEST_CASE("a position of format 1 resumes after the rows that were read") {
    script http{ok(locco_page("abc", 3))};
    const pagewalk::options resumed{.from = pagewalk::position::parse(line_of("position"))};
    CHECK(keys(pagewalk::rows(locco_at(http).list("employees"), resumed)) == "c");
}

TEST_CASE("a checkpoint of format 2 resumes with its spelling of the bound, and no test of the filter") {
    script http{ok("[]")};
    const auto orders = pagewalk::api(http, {.base_url = base_url, .name = "shop"})
                            .list({.path = "orders", .since = "since"}, pagewalk::single_page(),
                                  pagewalk::timestamp("/at", {.zone = 0min}));
    const auto saved = pagewalk::checkpoint::parse(line_of("checkpoint", "2"));
    for (const auto& batch : pagewalk::batches(pagewalk::changes(orders, pagewalk::newest_seen()), saved))
        CHECK(batch.upserts().empty());
    REQUIRE(http.requests().size() == 1);
    CHECK(asked(http.requests().at(0), "since") == "2026-03-01 10:00:01");
}

TEST_CASE("a position of format 2 resumes inside its page, and is proven") {
    const auto http = [](const pagewalk::request& question) {
        const std::size_t size = std::stoul(asked(question, "pageSize"));
        const std::size_t offset = (std::stoul(asked(question, "page")) - 1) * size;
        return ok(locco_page(std::string("abcde").substr(std::min<std::size_t>(offset, 5), size), 5));
    };
    const pagewalk::options resumed{.from = pagewalk::position::parse(line_of("position", "2"))};
    const auto rest = pagewalk::rows(locco_at(http, 3).list("employees"), resumed);
    CHECK(keys(rest) == "e");
    CHECK(rest.report().completeness == pagewalk::completeness::proven);
}

TEST_CASE("a checkpoint of format 3 keeps its doubt, and knows its credential") {
    bent_list list{bent_list::numbered(250)};
    const auto source =
        changes(api_of(list).list({.rows = "/rows", .total = "/total"}, pagewalk::by_page(), stamped()),
                pagewalk::newest_seen());
    const auto saved = pagewalk::checkpoint::parse(line_of("checkpoint", "3"));
    CHECK(saved.mark().empty());
    const outcome second = walk(source, saved);
    CHECK(second.report.rows == 250);
    CHECK(second.mark() == "251");

    for (bent_row& row : list.rows)
        row.id += 1000;
    const pagewalk::api other(std::ref(list),
                              {.base_url = base_url, .auth = pagewalk::bearer("other-token")});
    fails(attempt(
              changes(other.list({.rows = "/rows"}, pagewalk::by_page(), stamped()), pagewalk::newest_seen()),
              saved),
          error_kind::bad_checkpoint, "`scope`");
}

TEST_CASE("a position of format 3 resumes by the page number in a link, and is proven") {
    bent_list list{bent_list::numbered(450)};
    list.take(7);
    const auto rest =
        pagewalk::rows(api_of(list).list({.rows = "/rows"}, pagewalk::by_link({.size_param = "size"})),
                       {.from = pagewalk::position::parse(line_of("position", "3"))});
    CHECK(keys(rest) == run_of(251, 450));
    CHECK(rest.report().completeness == pagewalk::completeness::proven);
}

TEST_CASE("an idempotency key of format 1 is read") {
    const auto key = pagewalk::idempotency_key::parse(line_of("idempotency-key"));
    CHECK(key.value == "invoice 2026/17");
    CHECK(key.created.to_string() == "2026-04-30T00:00:00Z");
}

} // namespace
} // namespace formats_test
