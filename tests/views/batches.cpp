#include "support/served_list.hpp"

namespace batches_test {

using namespace check;

TEST_CASE("batches: one that is moved out keeps its rows, whatever is read later") {
    served_list list({R"({"id":"\u0061"})", R"({"id":"\u0062"})", R"({"id":"\u0063"})"});
    std::vector<pagewalk::batch<>> kept;
    for (auto& batch : pagewalk::batches(pagewalk::changes(list.source(), pagewalk::durable_cursor())))
        kept.push_back(std::move(batch));
    REQUIRE(kept.size() == 3);
    CHECK(keys(kept[0].upserts()) + keys(kept[1].upserts()) + keys(kept[2].upserts()) == "abc");
    CHECK(keys(pagewalk::batches(pagewalk::changes(list.source(), pagewalk::durable_cursor()),
                                 kept[1].checkpoint())
                   .begin()
                   ->upserts()) == "c");
}

TEST_CASE("batches: within one, the later change to a key wins") {
    script http{ok(R"([{"id":"a"},{"id":"a","gone":true},{"id":"b","gone":true},{"id":"b"},{"id":"c"}])")};
    auto range = pagewalk::batches(
        pagewalk::api(http, {.base_url = base_url}).list({.removed = {"/gone"}}, pagewalk::single_page()));
    const auto& batch = *range.begin();
    CHECK(keys(batch.upserts()) == "b c");
    CHECK(keys(batch.removals()) == "a");
    CHECK(!batch.checkpoint());
}

TEST_CASE("batches: a position is no place to resume them from") {
    auto list = six_rows();
    auto range = pagewalk::batches(list.source(), {}, {.from = pagewalk::position{.token = "1"}});
    is_error(failure([&] { return range.begin() == range.end(); }), error_kind::bad_setting, "checkpoint");
}

} // namespace batches_test
