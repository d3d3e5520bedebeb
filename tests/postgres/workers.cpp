#include "database.hpp"
#include "support/loopback.hpp"
#include "support/process.hpp"
#include "support/silent_proxy.hpp"

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <sstream>

namespace workers_test {
namespace {

using namespace check;
using clock = std::chrono::steady_clock;

constexpr std::size_t streams = 50;
const pagewalk::quota_window shared_limit{30, 500ms};

pagewalk::http_source employees(const pagewalk::curl_transport& http, const std::string& address,
                                std::size_t company, const std::string& worker = "none",
                                const pagewalk::any_budget& budget = {}) {
    return pagewalk::apis::locco(http, {.token = "key",
                                        .company_id = std::to_string(company),
                                        .base_url = address,
                                        .page_size = 20,
                                        .headers = {{"X-Worker", worker}},
                                        .traffic = {.retry = {.attempts = 2}, .budget = budget}})
        .changes("employees");
}

// Not a test: the next case starts this program again to run it, and kills it.
TEST_CASE("worker" * doctest::skip()) {
    const std::string url = variable("WORKER_DB");
    const std::string address = variable("WORKER_API");
    const std::string name = variable("WORKER_NAME");
    const pagewalk::curl_transport http;
    // Its clock is an hour back once this file is there.
    pagewalk::options options;
    options.runtime.now = [flag = variable("WORKER_LOG") + "-back"] {
        return pagewalk::instant(std::chrono::system_clock::now() -
                                 (std::filesystem::exists(flag) ? 1h : 0h));
    };
    // [worker]
    const pagewalk::postgres_settings settings{.takeover_after = 2s};
    pagewalk::postgres_store db(url, settings);
    const pagewalk::postgres_quota budget(url, "key", {shared_limit}, settings);
    pagewalk::poller polls(options);
    for (std::size_t company = 0; company < streams; ++company)
        polls.add(employees(http, address, company, name, budget), db, {.every = 1s});
    // [/worker]
    polls.run([](const pagewalk::poll_result& result) {
        if (result.failure) {
            std::ofstream(variable("WORKER_LOG"), std::ios::app)
                << result.stream.to_string() << ": " << result.failure->what() << '\n';
        }
    });
}

/// Fifty companies whose rows change with every request, and four workers that mirror them.
class fleet {
public:
    fleet() {
        for (std::size_t i = 0; i < streams; ++i) {
            // A request takes 20 s on a company's own clock, so checkpoints pass the margin and keep moving.
            companies_.emplace_back(pagewalk::testing::server_settings{
                .rows = 30,
                .writers = {.edits = 1, .inserts = 1, .slowest_commit = 1min},
                .seed = i + 1,
                .latency = 20s});
        }
        place.run(R"(
            CREATE TABLE history (number serial, stream bigint, checkpoint text);
            CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
                'BEGIN INSERT INTO history (stream, checkpoint) VALUES (NEW.id, NEW.checkpoint); RETURN NULL; END';
            CREATE TRIGGER note AFTER UPDATE ON pagewalk_streams FOR EACH ROW EXECUTE FUNCTION note())");
        for (std::size_t i = 0; i < workers_.size(); ++i)
            start(i);
    }

    void start(std::size_t worker) {
        const std::scoped_lock lock(mutex_);
        const std::string name = std::to_string(worker);
        workers_.at(worker).emplace(
            std::vector<std::string>{"/proc/self/exe", "--test-case=worker", "--no-skip", "--minimal"},
            std::vector{"WORKER_DB=" + proxy.url(), "WORKER_API=" + api_.url(), "WORKER_NAME=" + name,
                        "WORKER_LOG=" + logs_ / name});
    }

    /// Signals a worker while it holds a stream and waits for a reply. Returns that stream once another
    /// worker has taken it over, and has gone on to a further request.
    std::size_t strike(std::size_t worker, int signal) {
        locked([&] { ambush_ = {.worker = worker, .signal = signal}; });
        REQUIRE(eventually([&] { return locked([&] { return ambush_.requests_since >= 2; }); }));
        return locked([&] { return *ambush_.company; });
    }

    void resume(std::size_t worker) {
        locked([&] { workers_.at(worker)->signal(SIGCONT); });
    }

    void set_clock_back(std::size_t worker) const {
        std::ofstream(logs_ / (std::to_string(worker) + "-back")) << '\n';
    }

    /// Has every request of one worker fail, until the others have been through all streams three times.
    void fail_for_a_while(std::size_t worker) {
        locked([&] { failing_ = worker; });
        for (int round = 0; round < 3; ++round) {
            locked([&] { answered_.clear(); });
            REQUIRE(eventually([&] { return locked([&] { return answered_.size() == streams; }); }));
        }
        locked([&] { failing_.reset(); });
    }

    /// Waits until every worker has made more requests.
    void see_all_work() {
        locked([&] { served_ = {}; });
        REQUIRE(eventually([&] { return locked([&] { return std::ranges::min(served_) >= 5; }); }));
    }

    [[nodiscard]] std::string failures(std::size_t worker) const {
        std::ostringstream text;
        text << std::ifstream(logs_ / std::to_string(worker)).rdbuf();
        return text.str();
    }

    void stop_edits() {
        const std::scoped_lock lock(mutex_);
        for (auto& each : companies_)
            each.settle();
    }

    bool mirrored(pagewalk::postgres_store& db, std::size_t company) {
        const auto rows = db.snapshot(stream(company));
        const std::scoped_lock lock(mutex_);
        return companies_[company].lost(rows) == 0 && rows.size() == companies_[company].table().size();
    }

    /// The most requests that arrived within any one window.
    std::size_t peak() {
        const std::scoped_lock lock(mutex_);
        std::ptrdiff_t most = 0;
        for (auto from = arrivals_.begin(); from != arrivals_.end(); ++from)
            most = std::max(most, std::lower_bound(from, arrivals_.end(), *from + shared_limit.per) - from);
        return static_cast<std::size_t>(most);
    }

    [[nodiscard]] pagewalk::stream_id stream(std::size_t company) const {
        return employees(pagewalk::curl_transport(), api_.url(), company).stream();
    }

    database place;
    silent_proxy proxy{place.url};

private:
    struct ambush {
        std::optional<std::size_t> worker{};
        int signal = 0;
        std::optional<std::size_t> company{};
        int requests_since = 0;
    };

    template <class Work>
    std::invoke_result_t<Work> locked(Work work) {
        const std::scoped_lock lock(mutex_);
        return work();
    }

    pagewalk::response serve(const pagewalk::request& question) {
        const std::scoped_lock lock(mutex_);
        const std::size_t company = std::stoul(*question.headers.find("X-Company-Id"));
        const std::size_t worker = std::stoul(*question.headers.find("X-Worker"));
        arrivals_.push_back(clock::now());
        ++served_.at(worker);
        if (ambush_.company == company && ambush_.worker != worker)
            ++ambush_.requests_since;
        if (ambush_.worker == worker && !ambush_.company) {
            ambush_.company = company;
            workers_.at(worker)->signal(ambush_.signal);
        }
        if (failing_ == worker)
            return {.status = 504};
        answered_.insert(company);
        return companies_.at(company)(question);
    }

    pagewalk::postgres_store tables_{place.url};
    folder logs_;
    std::mutex mutex_;
    std::deque<pagewalk::testing::server> companies_;
    std::vector<clock::time_point> arrivals_;
    std::array<int, 4> served_{};
    std::set<std::size_t> answered_;
    std::optional<std::size_t> failing_;
    ambush ambush_;
    std::array<std::optional<process>, 4> workers_;
    support::loopback api_{[this](const pagewalk::request& question) { return serve(question); }};

public:
    fleet(const fleet&) = delete;
    fleet& operator=(const fleet&) = delete;
    ~fleet() {
        const std::scoped_lock lock(mutex_);
        ambush_ = {};
        for (auto& each : workers_)
            each.reset();
    }
};

TEST_CASE("four workers mirror fifty streams through kills, pauses, silence, failures and wrong clocks") {
    fleet all;
    all.see_all_work();

    all.strike(0, SIGKILL);
    all.start(0);
    all.see_all_work();

    const std::string taken = all.stream(all.strike(1, SIGSTOP)).to_string();
    const std::size_t known = all.failures(1).size();
    all.resume(1);
    CHECK(eventually([&] { return contains(all.failures(1).substr(known), taken + ": "); }));
    all.see_all_work();

    REQUIRE(process({variable("PAGEWALK_POSTGRES_RESTART")}).succeeds());
    all.see_all_work();

    all.proxy.fall_silent();
    CHECK(eventually([&] {
        return contains(all.failures(0) + all.failures(1) + all.failures(2) + all.failures(3), "silent");
    }));
    all.see_all_work();

    all.set_clock_back(2);
    all.see_all_work();
    all.see_all_work();

    all.fail_for_a_while(3);
    CHECK(eventually([&] { return contains(all.failures(3), "answered 504"); }));
    all.see_all_work();

    all.stop_edits();
    pagewalk::postgres_store db(all.place.url);
    for (std::size_t company = 0; company < streams; ++company)
        REQUIRE(eventually([&] { return all.mirrored(db, company); }));

    const auto history = all.place.connect().run("SELECT stream, checkpoint FROM history ORDER BY number");
    std::map<std::int64_t, pagewalk::version> latest;
    for (int i = 0; i < history.size(); ++i) {
        const auto mark =
            pagewalk::detail::read_version(pagewalk::checkpoint::parse(history.text(i, 1)).mark());
        CHECK(static_cast<bool>(mark));
        CHECK((std::exchange(latest[history.number(i, 0)], mark) <= mark));
    }
    CHECK(latest.size() == streams);
    CHECK(static_cast<std::size_t>(history.size()) > 2 * streams);

    CHECK(all.peak() <= shared_limit.requests);
    CHECK(all.peak() > shared_limit.requests / 2); // Otherwise the quota was never put to the test.
}

} // namespace
} // namespace workers_test
