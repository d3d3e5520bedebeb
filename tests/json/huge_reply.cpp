#include "support/capped.hpp"
#include "support/replies.hpp"

namespace huge_reply_test {
namespace {

using namespace check;

void read_tiny_rows(std::size_t megabytes, std::size_t most_rows) {
    const auto http = [megabytes](const pagewalk::request& /*any*/, pagewalk::response& answer) {
        std::string thousand;
        for (int i = 0; i < 1000; ++i)
            thousand += R"({"id":1},)";
        answer.body.reserve((megabytes + 1) << 20U);
        for (answer.body = "["; answer.body.size() < megabytes << 20U;)
            answer.body += thousand;
        answer.body.back() = ']';
    };
    walk_keys(pagewalk::api(http, {.base_url = base_url, .traffic = {.limits = {.rows = most_rows}}})
                  .list({}, pagewalk::single_page()));
}

TEST_CASE("200 MiB of tiny rows are refused within 2 GB of memory") {
    is_refused_under_caps(
        error_kind::limit, "`limits.rows`", [] { read_tiny_rows(200, pagewalk::limits().rows); }, 1900);
}

#ifndef PAGEWALK_SHADOW_MEMORY
TEST_CASE("a reply for which memory runs out is refused as too large") {
    for (const std::size_t megabytes : {40U, 170U}) // For its tokens, and for its rows.
        is_refused_under_caps(error_kind::limit, " bytes", [] { read_tiny_rows(16, SIZE_MAX); }, megabytes);
}
#endif

} // namespace
} // namespace huge_reply_test
