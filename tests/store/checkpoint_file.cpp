#include "support/feed.hpp"
#ifndef _WIN32
#include "support/child.hpp"
#endif

#include <atomic>
#include <fstream>
#include <future>

namespace checkpoint_file_test {

using namespace check;

struct fixture {
    folder home;
    std::string path = home / "checkpoint";
    std::string taken;
    bool refuses = false;
    pagewalk::checkpoint_file<std::function<void(const pagewalk::batch<>&)>> file{
        path, [this](const pagewalk::batch<>& changes) {
            if (refuses)
                throw pagewalk::testing::crash();
            taken += keys(changes.upserts());
            for (const std::string& key : changes.removals())
                taken += '-' + key;
        }};
    feed api;

    pagewalk::report run(const std::string& rows, const std::string& token) {
        return pagewalk::sync(api.last(rows, token).changes(), file);
    }
    std::string saved() { return mark(file, api.stream()); }
};

TEST_CASE_FIXTURE(fixture, "checkpoint_file saves nothing when its callback returns a failure") {
    const auto sync_with = [this](auto result) {
        return pagewalk::sync(
            api.last(items("a"), "t1").changes(),
            pagewalk::checkpoint_file(path, [result](const pagewalk::batch<>&) { return result; }));
    };
    is_error(failure([&] { return sync_with(false); }), error_kind::store, "callback");
    is_error(failure([&] { return sync_with(std::make_error_code(std::errc::io_error)); }), error_kind::store,
             "callback");
    CHECK(saved() == "none");
    sync_with(true);
    sync_with(std::error_code());
    CHECK(saved() == "t1");
}

TEST_CASE_FIXTURE(fixture, "checkpoint_file lists, renames and drops its one stream") {
    CHECK(file.streams().empty());
    run(items("a"), "t1");
    const pagewalk::stream_id renamed{.api = "new"};
    file.rename(api.stream(), renamed);
    CHECK((file.streams().at(0).stream == renamed));
    CHECK(mark(file, renamed) == "t1");
    CHECK(!file.drop(api.stream()));
    CHECK(file.drop(renamed));
    CHECK(file.streams().empty());
}

TEST_CASE_FIXTURE(fixture, "checkpoint_file hands rows over, and resumes from its file") {
    CHECK(run(items("ab"), "t1").written == 2);
    CHECK(run(R"({"id":"a","gone":true})", "t2").removed == 1);
    CHECK(taken == "a b-a");
    CHECK(contains(api.http.requests().back().url, "since=t1"));
    file.forget_checkpoint(api.stream());
    file.forget_checkpoint(api.stream());
    CHECK(saved() == "none");
}

TEST_CASE_FIXTURE(fixture, "checkpoint_file saves nothing if the callback throws") {
    run("", "t1");
    refuses = true;
    CHECK_THROWS_AS(run(items("a"), "t2"), pagewalk::testing::crash);
    CHECK(saved() == "t1");
    run("", "t3"); // With no rows, it is not called.
    CHECK(saved() == "t3");
}

#ifndef _WIN32
TEST_CASE_FIXTURE(fixture,
                  "checkpoint_file keeps the old text when a crash or a full disk cuts the new one") {
    run("", "t1");
    for (rlim_t bytes = 0; bytes < std::filesystem::file_size(path); ++bytes) {
        for (const bool fatal : {false, true}) {
            CHECK(child([&] {
                      child::limit_files(bytes, fatal);
                      run(items("a"), "t2");
                  }).wait() == (fatal ? child::died : child::threw));
            CHECK(saved() == "t1");
        }
    }
    run(items("a"), "t2");
    CHECK(saved() == "t2");
}
#endif

TEST_CASE_FIXTURE(fixture, "checkpoint_file refuses a file that is not this stream's checkpoint") {
    const std::string good = pagewalk::checkpoint(api.stream(), "sync_token", "t1").to_string();
    const auto with = [this](const std::string& text) {
        std::ofstream(path) << text;
        return failure([this] { return run(items("a"), "t2"); });
    };
    is_error(with(""), error_kind::bad_checkpoint, path);
    is_error(with(good.substr(0, good.size() - 1)), error_kind::bad_checkpoint, "damaged");
    is_error(with("pagewalk-checkpoint/99 more"), error_kind::bad_checkpoint, "upgrade");
    is_error(with(pagewalk::checkpoint(feed("second").stream(), "sync_token", "t1").to_string()),
             error_kind::bad_checkpoint, "of second");
    is_error(with(pagewalk::checkpoint(api.stream(), "newest_seen", "t1").to_string()),
             error_kind::bad_checkpoint, "newest_seen");
    is_error(with(std::string(2 << 20, 'x')), error_kind::limit, "longest");
    CHECK(api.http.requests().empty());
}

TEST_CASE_FIXTURE(fixture, "checkpoint_file has one writer at a time") {
    run("", "t1");
    auto late = pagewalk::batches(api.last(items("a"), "t2").changes());
    is_error(failure([&] { file.commit(*late.begin(), std::nullopt); }), error_kind::conflict);
    CHECK(taken.empty());
    const auto lease = file.try_lease(api.stream());
    is_error(failure([&] { return pagewalk::sync(api.changes(), file, on_virtual_time()); }),
             error_kind::conflict);
}

TEST_CASE_FIXTURE(fixture, "a file can be read and locked while it is being replaced" *
                               doctest::test_suite("threads")) {
    namespace files = pagewalk::detail;
    files::replace_file(path, "whole");
    std::atomic<bool> writing = true;
    auto reader = std::async(std::launch::async, [&] {
        bool whole = true;
        do {
            whole = whole && files::read_file(path, 100) == "whole";
            static_cast<void>(files::try_lock_file(path + ".lock"));
        } while (writing);
        return whole;
    });
    for (int i = 0; i < 100; ++i) {
        CHECK_NOTHROW(files::replace_file(path, "whole"));
        CHECK_NOTHROW(files::try_lock_file(path + ".lock"));
    }
    writing = false;
    CHECK(reader.get());
}

TEST_CASE_FIXTURE(fixture, "checkpoint_file names a folder that is missing") {
    pagewalk::checkpoint_file nowhere(home / "no/file", [](const pagewalk::batch<>&) {});
    is_error(failure([&] { return pagewalk::sync(api.changes(), nowhere); }), error_kind::store, "no/file");
}

} // namespace checkpoint_file_test
