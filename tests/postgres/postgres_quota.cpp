#include "database.hpp"

#include <future>

namespace postgres_quota_test {
namespace {

using namespace check;
using pagewalk::postgres_quota;

static_assert(pagewalk::request_budget<postgres_quota>);

/// Makes requests until one is refused or `most` are made, and counts them.
int spend(const postgres_quota& budget, int most = 100, const pagewalk::headers& reply = {}) {
    for (int made = 0; made < most; ++made) {
        const pagewalk::permit given = budget.acquire({}, 1min);
        if (given.wait > 0s)
            return made;
        budget.release(given.ticket, {}, reply);
    }
    return most;
}

/// Moves the quotas' clock on.
void let_pass(const database& place, std::chrono::microseconds time) {
    place.run("UPDATE pagewalk_quotas SET latest = latest + " + std::to_string(time.count()));
}

TEST_CASE_FIXTURE(database, "workers share one budget for each key") {
    std::vector<std::future<int>> workers(4);
    for (auto& each : workers)
        each = std::async(std::launch::async, [this] { return spend({url, "key", {{40, 1h}}}); });
    int granted = 0;
    for (auto& each : workers)
        granted += each.get();
    CHECK(granted == 40);
    CHECK(spend({url, "another key", {{3, 1h}}}) == 3);
}

TEST_CASE_FIXTURE(database, "every window holds, by the database's clock, and old requests are forgotten") {
    const postgres_quota budget(url, "key", {{2, 1h}, {3, 24h}});
    CHECK(spend(budget) == 2);
    const auto wait = budget.acquire(pagewalk::instant::max(), 1min).wait;
    CHECK((wait > 55min && wait <= 1h + 1us));
    let_pass(*this, 61min);
    CHECK(spend(budget) == 1);
    let_pass(*this, 23h);
    CHECK(spend(budget) == 2);
    CHECK(ask("SELECT count(*) FROM pagewalk_landings") == "3");
}

TEST_CASE_FIXTURE(database, "a request counts until a window after its reply, or after its time-out") {
    const postgres_quota budget(url, "key", {{1, 1h}});
    const pagewalk::permit slow = budget.acquire({}, 5h);
    let_pass(*this, 2h);
    CHECK(spend(budget) == 0);
    SUBCASE("answered") {
        budget.release(slow.ticket, {}, {});
    }
    SUBCASE("abandoned") {
        let_pass(*this, 4h);
    }
    CHECK(spend(budget) == 0);
    let_pass(*this, 61min);
    CHECK(spend(budget) == 1);
}

TEST_CASE_FIXTURE(database, "a quota holds, and goes on, after the database's clock was a day ahead") {
    const auto restarted = [this] { return postgres_quota(url, "key", {{2, 1s}}); };
    spend(restarted(), 1);
    let_pass(*this, 24h);
    CHECK(spend(restarted(), 3) == 2);
    CHECK(eventually([&] { return spend(restarted(), 1) == 1; }));
}

TEST_CASE_FIXTURE(database, "one worker's 429 pauses the others, even with no window") {
    const postgres_quota other(url, "key", {});
    CHECK(spend(other, 3) == 3);
    postgres_quota(url, "key", {}).pause({}, 1h);
    CHECK(spend(other) == 0);
    let_pass(*this, 61min);
    CHECK(spend(other, 3) == 3);
}

TEST_CASE_FIXTURE(database, "what the server says is left binds every worker") {
    const std::vector<pagewalk::quota_window> windows{{50, 1s}, {50, 1h, "Left"}};
    const postgres_quota first(url, "key", windows);
    SUBCASE("where others have used the key") {
        spend(first, 1, {{"Left", "2"}});
        CHECK(spend({url, "key", windows}) == 2);
        let_pass(*this, 61min);
        CHECK(spend(first, 5) == 5);
    }
    SUBCASE("but not where it only repeats our own count") {
        spend(first, 4);
        spend(first, 1, {{"Left", "45"}});
        CHECK(ask("SELECT until <= latest FROM pagewalk_allowances, pagewalk_quotas") == "true");
    }
}

TEST_CASE_FIXTURE(database, "a lost connection grants nothing, and spoils no reply") {
    const postgres_quota budget(url, "key", {{2, 1h}});
    const pagewalk::permit given = budget.acquire({}, 1h);
    disconnect();
    budget.release(given.ticket, {}, {});
    CHECK(spend(budget) == 1);
    disconnect();
    CHECK(failure([&] { return budget.acquire({}, 1h); }).details().transient);
    CHECK(spend(budget) == 0);
}

TEST_CASE_FIXTURE(database, "only the key's SHA-256 is stored") {
    spend({url, "hush", {{1, 1h}}});
    CHECK(ask("SELECT key_hash = encode(sha256('hush'), 'hex') FROM pagewalk_quotas") == "true");
    CHECK(!contains(ask("SELECT q::text FROM pagewalk_quotas q"), "hush"));
}

TEST_CASE_FIXTURE(database, "sha256 agrees with the server's at every length of padding") {
    auto db = connect();
    for (std::string text; text.size() < 200; text += "xyž")
        for (const std::string& each : {text, text + 'a', text + "ab", text + "abc"})
            CHECK(db.run("SELECT encode(sha256(convert_to($1, 'UTF8')), 'hex')", each).text(0, 0) ==
                  pagewalk::detail::sha256(each));
}

TEST_CASE_FIXTURE(database, "an empty window is refused") {
    is_error(failure([&] { return postgres_quota(url, "key", {{0, 1h}}); }), error_kind::bad_setting);
}

} // namespace
} // namespace postgres_quota_test
