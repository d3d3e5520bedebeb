#include "support/replies.hpp"

#include <pagewalk/formats/csv.hpp>

namespace truth_test {
namespace {

using namespace check;

pagewalk::http_source row_marked(const std::string& value, const std::string& equals = "") {
    return whole_list(R"([{"id":1,"gone":)" + value + "}]", {.removed = {"/gone", equals}});
}

bool is_tombstone(const std::string& value, const std::string& equals = "") {
    return owned_rows(row_marked(value, equals)).at(0).change() == pagewalk::change::removal;
}

TEST_CASE("true and false read alike in every marker, flag and field, however the format spells them") {
    const auto reads_as = [](const std::string& value, bool meant) {
        CAPTURE(value);
        CHECK(is_tombstone(value) == meant);
        CHECK(is_tombstone(value, "true") == meant);
        CHECK(is_tombstone(value, "false") != meant);
        CHECK(owned_rows(row_marked(value)).at(0).get<bool>("/gone") == meant);

        const auto walk_with = [&](const pagewalk::endpoint& where, const pagewalk::marker& failed) {
            script http{ok(R"({"rows":[{"id":1}],"next":"t","flag":)" + value + '}'),
                        ok(R"({"rows":[{"id":2}],"next":null})")};
            return walk_keys(pagewalk::api(http, {.base_url = base_url,
                                                  .errors = {.failed = failed},
                                                  .traffic = {.retry = {.attempts = 1}}})
                                 .list(where, pagewalk::by_token({.next = "/next", .param = "c"})));
        };
        CHECK(walk_with({.rows = "/rows", .more = "/flag", .signals_optional = true}, {}) ==
              (meant ? "1 2" : "1"));
        CHECK(walk_with({.rows = "/rows", .last = {"/flag"}, .signals_optional = true}, {}) ==
              (meant ? "1" : "1 2"));
        if (meant)
            is_error(failure([&] { return walk_with({.rows = "/rows"}, {"/flag"}); }), error_kind::refused);
        else
            CHECK(walk_with({.rows = "/rows"}, {"/flag"}) == "1 2");
    };
    for (const char* yes :
         {"true", "1", R"("1")", R"("True")", R"("\n TRUE ")", R"({"@a":"b","#text":"true"})"})
        reads_as(yes, true);
    for (const char* no :
         {"false", "0", R"("0")", R"("False")", R"("\n FALSE ")", R"({"@a":"b","#text":"0"})"})
        reads_as(no, false);
}

TEST_CASE("a marker is also set by the time or the details of an event") {
    for (const char* set :
         {R"("2031-02-28T01:00:00Z")", R"("2031-02-28 01:00:00")", R"("2031-02-28")", "1930000000",
          R"("1930000000.5")", "{}", R"({"@odata.type":"x"})", R"({"reason":"x"})", "[0]"})
        CHECK_MESSAGE(is_tombstone(set), std::string(set));
    for (const char* unset : {"null", R"("")", R"(" ")", "[]", "0.0", R"("0.00")", "-0"})
        CHECK_MESSAGE(!is_tombstone(unset), std::string(unset));
}

TEST_CASE("text that is neither true nor false removes nothing, and is named") {
    for (const std::string unclear : {R"("no")", R"("N")", R"("null")", R"("0001-01-01T00:00:00Z")",
                                      R"("1970-01-01 00:00:00")", R"("9999-12-31")", R"({"@nil":"true"})"}) {
        const pagewalk::error problem = walk_failure(row_marked(unclear));
        is_error(problem, error_kind::bad_row, unclear + " is neither true nor false");
        CHECK(problem.details().path == "/0/gone");
        CHECK(walk_keys(row_marked(unclear), {.set_aside_bad_rows = true}).empty());
    }
    CHECK(is_tombstone(R"("Y")", "Y"));
    CHECK(!is_tombstone(R"("N")", "Y"));
}

TEST_CASE("a CSV column that says false keeps its row") {
    const auto list = whole_list("id,IsDeleted\n1,false\n2,true\n3,\n",
                                 {.removed = {"/IsDeleted"}, .decoder = pagewalk::csv()});
    pagewalk::memory_store db;
    pagewalk::sync(list, db, on_virtual_time());
    CHECK(db.size(list.stream()) == 2);
    CHECK(!db.find(list.stream(), "2"));
}

TEST_CASE("a Content-Range may say that the total is not known") {
    const auto ranged = [](pagewalk::headers lines) {
        return pagewalk::api(always(ok(R"([{"id":1}])", std::move(lines))), {.base_url = base_url})
            .list({.total = pagewalk::field::header("Content-Range")}, pagewalk::single_page());
    };
    CHECK(walk_keys(ranged({{"Content-Range", "0-0/*"}})) == "1");
    is_error(walk_failure(ranged({})), error_kind::bad_reply, "total");
    is_error(walk_failure(ranged({{"Content-Range", "0-0/many"}})), error_kind::bad_reply, "total");
}

} // namespace
} // namespace truth_test
