#include "live.hpp"

#include <recipes/couchdb.hpp>

namespace couchdb_test {

using namespace check;

/// The mirror outlives the test, since the server and this program are restarted between the two suites.
struct database {
    std::string file = live::setting("SERVER_FOLDER") + "/mirror.db";
    pagewalk::sqlite_store store{file};

    static std::string call(const std::string& method, const std::string& path,
                            const std::string& body = {}) {
        return live::call(method, "/notes" + path, body, live::account_header());
    }
    static live::table truth() { return live::listed(call("GET", "/_all_docs"), "/rows", "/value/rev"); }
    [[nodiscard]] live::table mirror() const { return live::mirrored(file, "/doc/_rev"); }

    /// Makes or changes the documents from `first` to below `last`.
    static void write(int first, int last, const std::string& members = R"("text":"hello")") {
        const live::table revisions = truth();
        std::string documents;
        for (int i = first; i < last; ++i) {
            const std::string id = "note-" + std::to_string(i);
            documents.append(i == first ? "" : ",").append(R"({"_id":")").append(id).append(R"(",)");
            if (revisions.contains(id))
                documents.append(R"("_rev":")").append(revisions.at(id)).append(R"(",)");
            documents.append(members).append("}");
        }
        REQUIRE_FALSE(contains(call("POST", "/_bulk_docs", R"({"docs":[)" + documents + "]}"), "error"));
    }
    static void remove(int first, int last) { write(first, last, R"("_deleted":true)"); }

    pagewalk::report sync(pagewalk::any_transport http = pagewalk::curl_transport()) {
        return pagewalk::sync(
            recipes::couchdb_changes(std::move(http), live::url(), live::account(), "notes"), store);
    }
};

TEST_CASE_FIXTURE(database,
                  "_changes mirrors a database that is being written to" * doctest::test_suite("couchdb")) {
    call("PUT", "");
    CHECK(sync().rows == 0);
    write(0, 1000);
    int round = 0;
    sync(live::between_requests([&round] {
        if (++round > 5)
            return;
        write(round * 20, (round * 20) + 5);
        remove((round * 20) + 5, (round * 20) + 8);
    }));
    CHECK(truth().size() == 985);
    CHECK(mirror() == truth());

    const pagewalk::report idle = sync();
    CHECK(idle.requests == 1);
    CHECK(idle.rows == 0);
}

TEST_SUITE("couchdb restarted") {

    TEST_CASE_FIXTURE(database,
                      "the saved sequence outlives a restart, and brings edits and deletions alone") {
        REQUIRE(mirror().size() == 985);
        write(990, 1010);
        remove(500, 530);
        const pagewalk::report done = sync();
        CHECK(done.rows == 50);
        CHECK(done.written == 20);
        CHECK(done.removed == 30);
        CHECK(mirror() == truth());
    }

    TEST_CASE_FIXTURE(database, "a database that does not exist is an error in the server's words") {
        const auto feed =
            recipes::couchdb_changes(pagewalk::curl_transport(), live::url(), live::account(), "absent");
        is_error(failure([&] { return pagewalk::sync(feed, store); }), error_kind::refused, "not_found");
    }
}

} // namespace couchdb_test
