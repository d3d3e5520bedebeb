#include "database.hpp"
#include "support/feed.hpp"
#include "support/loopback.hpp"
#include "support/process.hpp"

namespace mirror_test {

using namespace check;

TEST_CASE_FIXTURE(database, "pagewalk-mirror keeps its rows and its quota at a postgresql:// URL") {
    pagewalk::testing::server vendor({.rows = 250});
    const support::loopback api([&vendor](const pagewalk::request& question) { return vendor(question); });
    const auto mirror = [&](const char* verb) {
        return process({variable("PAGEWALK_MIRROR"), verb, "--api=locco", "--base-url", api.url(),
                        "--resource=employees", "--header=X-Company-Id: 7", "--quota=100/1s", "--db", url},
                       {"PAGEWALK_TOKEN=key"})
            .succeeds();
    };
    CHECK(mirror("sync"));
    CHECK(ask("SELECT count(DISTINCT body ->> 'id') FROM pagewalk_rows") == "250");
    vendor.table().remove(3);
    CHECK(mirror("reconcile"));
    CHECK(ask("SELECT count(*) FROM pagewalk_rows") == "249");
    CHECK(ask("SELECT landed FROM pagewalk_quotas") == std::to_string(vendor.requests()));
}

TEST_CASE_FIXTURE(database, "pagewalk-mirror renames and drops a stream at a postgresql:// URL") {
    pagewalk::postgres_store db(url);
    feed old("old");
    feed other("other");
    pagewalk::sync(old.last(items("ab"), "t1").changes(), db);
    pagewalk::sync(other.last(items("c"), "t2").changes(), db);
    const auto mirror = [&](const char* verb, const feed& of, const std::string& scope = "") {
        const std::string id = pagewalk::detail::to_hex(pagewalk::detail::hash_of(of.stream()));
        std::vector<std::string> words{variable("PAGEWALK_MIRROR"), verb, "--db", url, "--stream", id};
        if (!scope.empty())
            words.push_back("--to-scope=" + scope);
        return process(words, {}).succeeds();
    };
    CHECK_FALSE(mirror("rename", old, "other"));
    CHECK(mirror("rename", old, "new"));
    const feed renamed("new");
    CHECK(held(db, renamed.stream()) == "ab");
    CHECK(mark(db, renamed.stream()) == "t1");
    CHECK_FALSE(mirror("drop", old));

    CHECK(mirror("drop", other));
    CHECK(db.streams().size() == 1);
    CHECK(ask("SELECT string_agg(key, '' ORDER BY key) FROM pagewalk_rows") == "ab");
}

} // namespace mirror_test
