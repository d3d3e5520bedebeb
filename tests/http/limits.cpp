#include "support/capped.hpp"
#include "support/replies.hpp"

namespace limits_test {
namespace {

using namespace check;

void is_refused(const pagewalk::http_source& list, error_kind kind, std::string_view words) {
    is_refused_under_caps(kind, words, [&list] { return walk_keys(list); });
}

pagewalk::api_settings limited(const pagewalk::limits& most) {
    return {.traffic = {.limits = most}};
}

TEST_CASE("a body or header past its limit is refused, whatever the transport") {
    const pagewalk::response page = one_row(1);
    CHECK(walk_keys(token_list(always(page), limited({.body_bytes = page.body.size()}))) == "1");
    is_refused(token_list(script{page}, limited({.body_bytes = page.body.size() - 1})), error_kind::limit,
               "`limits.body_bytes`");
    is_refused(token_list(script{ok(page.body, {{"X", std::string(300'000, 'x')}})}), error_kind::limit,
               "`limits.header_bytes`");
}

TEST_CASE("deep nesting is refused before the stack runs out") {
    for (const std::string start : {R"({"rows":[{"id":1,"x":)", R"({"other":)"})
        is_refused(token_list(script{ok(start + std::string(2'000'000, '[') + "}")}), error_kind::limit,
                   "`limits.depth`");
    const auto page = always(ok(R"({"rows":[{"id":1,"x":[]}]})"));
    CHECK(walk_keys(token_list(page, limited({.depth = 4}))) == "1");
    is_refused(token_list(page, limited({.depth = 3})), error_kind::limit, "at /rows/0/x");
}

TEST_CASE("a key past its limit is a bad row") {
    const auto page = always(ok(R"({"rows":[{"id":")" + std::string(4097, 'k') + "\"}]}"));
    is_refused(token_list(page), error_kind::bad_row, "`limits.key_bytes`");
    CHECK(walk_keys(token_list(page, limited({.key_bytes = 4097}))).size() == 4097);
}

TEST_CASE("a token past its limit is refused") {
    const auto http = [] { return script{one_row(1, std::string(65'537, 't')), one_row(2)}; };
    is_refused(token_list(http()), error_kind::limit, "`limits.token_bytes`");
    CHECK(walk_keys(token_list(http(), limited({.token_bytes = 65'537}))) == "1 2");
}

TEST_CASE("endless empty pages are refused") {
    auto http = [page = 0](const pagewalk::request& /*any*/) mutable {
        return ok(R"({"rows":[],"next":)" + std::to_string(++page) + "}");
    };
    is_refused(token_list(http), error_kind::no_progress, "`options::max_idle_pages`");
}

TEST_CASE("endless redirects are refused") {
    is_refused(token_list(always(status(302, {{"Location", "r"}}))), error_kind::limit, "`limits.redirects`");
}

TEST_CASE("retries end at the total time, however many attempts remain") {
    const auto list = token_list(always(status(503)), {.traffic = {.retry = {.attempts = 1'000'000}}});
    is_refused(list, error_kind::refused, "`retry.max_total`");
    const pagewalk::duration waited = walk_failure(list).details().report.waited;
    CHECK(waited <= 15min);
    CHECK(waited > 14min);
}

} // namespace
} // namespace limits_test
