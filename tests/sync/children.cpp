#include "support/crowded_api.hpp"
#include "support/overlap_meter.hpp"
#include "support/vendors.hpp"

namespace family_test {
namespace {

using namespace check;
namespace pw = pagewalk;

/// 30 parents with 25 rows each, in pages of 10.
struct family {
    crowded_api shop{{.rows = 750, .parents = 30}};
    /// May answer in the server's place.
    std::function<std::optional<pw::response>(const pw::request&)> hook = [](const pw::request&) {
        return std::nullopt;
    };
    overlap_meter meter{[this](const pw::request& question) { return serve(question); }};
    crowded_lists lists{{meter, {.base_url = base_url}}, 10};
    crowded_lists quick{
        {[this](const pw::request& question) { return serve(question); }, {.base_url = base_url}}, 10};

    pw::response serve(const pw::request& question) {
        auto answer = hook(question);
        return answer ? *answer : shop(question);
    }

    [[nodiscard]] pw::options wide(std::size_t concurrency) const {
        pw::options settings = shop.remote.options();
        settings.concurrency = concurrency;
        return settings;
    }

    void refuse(const std::string& parent, int status) {
        hook = [parent, status](const pw::request& question) {
            const bool meant =
                parent.empty() ? asked(question, "of") != "absent" : asked(question, "of") == parent;
            return meant ? std::optional(pw::response{.status = status}) : std::nullopt;
        };
    }

    /// Each row as `parent:key`.
    template <class Range>
    static void read(const Range& all, std::vector<std::string>& into) {
        for (const pw::row& each : all)
            into.push_back(pw::detail::cat({all.parent().key(), ":", each.key()}));
    }
};

TEST_SUITE("threads") {

    TEST_CASE_FIXTURE(family,
                      "children reads many lists at once, in the same order and with the same requests") {
        std::vector<std::string> serial;
        read(pw::children(pw::rows(quick.parents()), quick.of_parent()), serial);
        const std::uint64_t requests = shop.remote.requests();
        std::vector<std::string> together;
        read(pw::children(pw::rows(quick.parents()), lists.of_parent(), wide(4)), together);
        CHECK(serial.size() == 750);
        CHECK((together == serial));
        CHECK(shop.remote.requests() == 2 * requests);
        CHECK((meter.widest() > 1 && meter.widest() <= 4));
    }

    TEST_CASE_FIXTURE(family, "children gives a list's error in its turn") {
        refuse("3", 403);
        std::vector<std::string> seen;
        const auto all = pw::children(pw::rows(quick.parents()), quick.of_parent(), wide(4));
        is_error(failure([&] { read(all, seen); }), error_kind::denied, "of=3");
        is_error(failure([&] { read(all, seen); }), error_kind::denied, "of=3");
        CHECK(seen.size() == 75);
    }

    TEST_CASE_FIXTURE(family, "children under a limit opens no more lists than the width") {
        std::set<std::string> opened;
        const auto list = [&](const std::string& parent) {
            return quick.children(*opened.insert(parent).first);
        };
        const std::vector<std::string> parents{"0", "1", "2", "3", "4", "5", "6", "7", "8"};
        CHECK(std::ranges::distance(pw::children(parents, list, wide(4)) | pw::limit(5)) == 5);
        CHECK(opened.size() == 4);
    }

    TEST_CASE_FIXTURE(family, "parents and children are synced and reconciled as one job") {
        for (const std::size_t width : {4U, 1U}) {
            CAPTURE(width);
            pw::memory_store db;
            const std::size_t rows = 25 * shop.parents.size();
            const pw::report done = pw::sync(lists.parents(), lists.of_parent(), db, wide(width));
            CHECK(done.written == shop.parents.size() + rows - (width == 1 ? 1 : 0));
            CHECK(done.completeness == pw::completeness::proven);
            CHECK(db.streams().size() == shop.parents.size() + 1);
            CHECK((meter.widest() > 1 && meter.widest() <= 4));

            shop.parents.erase(width);
            shop.remote.table().remove(width + 10);
            const auto repaired = pw::reconcile(lists.parents(), lists.of_parent(), db, {}, wide(width));
            CHECK(repaired.surplus == 2);
            CHECK(repaired.walk.removed == 2 + 25);
            CHECK(db.snapshot(lists.children(std::to_string(width)).stream()).empty());
        }
    }

    TEST_CASE_FIXTURE(family, "a list that two parents share stays until both are removed") {
        const auto in_pairs = [this](const pw::row& parent) {
            return quick.children(std::to_string(std::stoi(std::string(parent.key())) / 2));
        };
        pw::memory_store db;
        pw::sync(quick.parents(), in_pairs, db, wide(4));
        shop.parents.erase(6);
        CHECK(pw::reconcile(quick.parents(), in_pairs, db, {}, wide(4)).walk.removed == 1);
        shop.parents.erase(7);
        CHECK(pw::reconcile(quick.parents(), in_pairs, db, {}, wide(4)).walk.removed == 1 + 25);
        CHECK(db.size(quick.children("3").stream()) == 0);
    }

    TEST_CASE_FIXTURE(family, "only force removes more than half of the rows of all lists together") {
        pw::memory_store db;
        pw::sync(quick.parents(), quick.of_parent(), db, wide(4));
        int emptied = 1;
        hook = [&emptied](const pw::request& question) {
            const bool is_empty =
                asked(question, "of") != "absent" && std::stoi(asked(question, "of")) < emptied;
            return is_empty ? std::optional(ok(R"({"rows":[],"total":0})")) : std::nullopt;
        };
        const auto reconcile = [&](const pw::reconcile_settings& wanted) {
            return pw::reconcile(quick.parents(), quick.of_parent(), db, wanted, wide(4));
        };
        for (const bool dry_run : {true, false}) {
            const auto one = reconcile({.dry_run = dry_run});
            CHECK(one.surplus == 25);
            CHECK(one.walk.removed == (dry_run ? 0 : 25));
            CHECK(one.kept_because.empty());
        }
        emptied = 16;
        const auto most = reconcile({});
        CHECK((most.needs_force && most.walk.removed == 0 && most.surplus == std::uint64_t{15} * 25));
        CHECK(contains(most.kept_because, "of="));
    }

    TEST_CASE_FIXTURE(family, "a parent that vanishes in mid-walk does not end the others") {
        pw::memory_store db;
        refuse("3", 404);
        const pw::report done = pw::sync(quick.parents(), quick.of_parent(), db, wide(4));
        CHECK(done.vanished == 1);
        CHECK(done.completeness == pw::completeness::unproven);
        CHECK(contains(done.reason, "of=3"));
        CHECK(done.written == 30 + (29 * 25));
    }

    TEST_CASE_FIXTURE(family,
                      "a path that no parent has, or any other error, fails the job and frees its streams") {
        pw::memory_store db;
        SUBCASE("404") {
            refuse("", 404);
        }
        SUBCASE("403") {
            refuse("20", 403);
        }
        const pw::error problem =
            failure([&] { return pw::sync(quick.parents(), quick.of_parent(), db, wide(4)); });
        CHECK(problem.details().status / 100 == 4);
        CHECK(problem.details().report.written >= 20);
        CHECK(static_cast<bool>(db.try_lease(quick.children("19").stream())));
    }

    TEST_CASE_FIXTURE(family,
                      "each child list has its own checkpoint, and is read though its parent is unchanged") {
        const auto parents = quick.changes("oldest");
        const auto list = [this](const pw::row& parent) {
            return pw::changes(quick.api.list({.path = "children",
                                               .query = {{"of", parent.key() == key_for(0) ? "0" : "1"}},
                                               .rows = "/rows",
                                               .total = "/total"},
                                              pw::by_offset({.size_param = "size"}),
                                              pw::timestamp("/updatedAt")),
                               pw::newest_seen());
        };
        for (const std::size_t width : {1U, 4U}) {
            pw::memory_store db;
            CHECK(pw::sync(parents, list, db, wide(width)).written == 750 + 50);
            for (const pw::stored_stream& each : db.streams())
                CHECK(each.checkpoint);
            shop.remote.table().edit(30);
            CHECK(pw::sync(parents, list, db, wide(width)).written == 2); // As a parent, and as a child.
        }
    }

    TEST_CASE_FIXTURE(family, "a parent's tombstone empties its list, even one that is under way") {
        bool gone = false;
        hook = [&gone](const pw::request& question) -> std::optional<pw::response> {
            if (!contains(question.url, "/feed"))
                return std::nullopt;
            const bool follows = asked(question, "since") != "absent";
            return ok(gone && follows ? R"({"rows":[{"id":1,"gone":true}],"token":"u"})"
                                      : R"({"rows":[{"id":0},{"id":1}],"token":"t"})");
        };
        const auto parents = pw::changes(
            quick.api.list({.path = "feed", .rows = "/rows", .removed = {.at = "/gone"}}, pw::single_page()),
            pw::sync_token({.at = "/token", .param = "since"}));
        for (const std::size_t width : {1U, 4U}) {
            pw::memory_store db;
            gone = false;
            pw::sync(parents, quick.of_parent(), db, wide(width));
            gone = true;
            CHECK(pw::sync(parents, quick.of_parent(), db, wide(width)).removed == 26);
            CHECK(db.size(quick.children("0").stream()) == 25);
            CHECK(db.size(quick.children("1").stream()) == 0);
        }
    }
}

} // namespace
} // namespace family_test
