#include "database.hpp"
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

} // namespace mirror_test
