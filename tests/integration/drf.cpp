#include "live.hpp"

#include <recipes/drf.hpp>

namespace drf_test {

using namespace check;

struct site {
    folder scratch;
    std::string file = scratch / "mirror.db";
    pagewalk::sqlite_store store{file};

    static void fill(int rows, int tie) {
        live::call("POST", "/reset/" + std::to_string(rows) + '/' + std::to_string(tie));
    }
    static pagewalk::any_transport quiet() { return pagewalk::curl_transport(); }
    static pagewalk::any_transport busy() {
        return live::between_requests([] { live::call("POST", "/churn"); });
    }
    static pagewalk::any_transport busy_on_threads() {
        return [](const pagewalk::request& question, pagewalk::response& answer) {
            pagewalk::curl_transport()(question, answer);
            live::call("POST", "/churn");
        };
    }
    static live::table truth() { return live::listed(live::call("GET", "/truth"), "", "/revision"); }
    static live::table never_edited() {
        live::table rows = truth();
        std::erase_if(rows, [](const auto& row) { return row.second != "0"; });
        return rows;
    }
    [[nodiscard]] live::table mirror() const { return live::mirrored(file, "/revision"); }

    /// Syncs among writers, and once more after they have stopped.
    template <class Recipe>
    pagewalk::report loses_nothing(Recipe recipe, const std::string& view) {
        const pagewalk::report first = pagewalk::sync(recipe(busy(), live::url(), view), store);
        REQUIRE(truth().size() <= 4955);
        CHECK(live::lost(never_edited(), mirror()) == 0);

        const pagewalk::report second = pagewalk::sync(recipe(quiet(), live::url(), view), store);
        CHECK(live::lost(truth(), mirror()) == 0);
        CHECK(second.rows < 500);
        MESSAGE(view, ": ", first.requests, " requests, then ", second.requests);
        return first;
    }

    template <class Recipe>
    void reconcile_removes_the_deleted(Recipe recipe, const std::string& view) {
        CHECK(pagewalk::reconcile(recipe(quiet(), live::url(), view), store).walk.removed > 0);
        CHECK(mirror() == truth());
    }

    /// What the framework's replies invite: follow `next` to the end, and next time ask for what is newer.
    std::ptrdiff_t lost_by_links(const std::string& view, const pagewalk::trust_settings& trust) {
        const auto follow_next = [&](pagewalk::any_transport http) {
            const pagewalk::api django(std::move(http), {.base_url = live::url()});
            const pagewalk::endpoint where{
                .path = view, .rows = "/results", .since = "updated_at__gte", .trust = trust};
            const pagewalk::by_link next({.next = "/next"});
            return pagewalk::changes(django.list(where, next, pagewalk::timestamp("/updated_at")),
                                     pagewalk::newest_seen());
        };
        fill(5000, 7);
        store.drop(follow_next(quiet()).stream());
        pagewalk::sync(follow_next(busy()), store);
        pagewalk::sync(follow_next(quiet()), store);
        return live::lost(truth(), mirror());
    }
};

TEST_SUITE("drf") {

    TEST_CASE_FIXTURE(site, "page numbers lose none of 5,000 rows that are being edited and deleted") {
        fill(5000, 7);
        CHECK(loses_nothing(recipes::drf_pages, "pages/").completeness == pagewalk::completeness::proven);
        reconcile_removes_the_deleted(recipes::drf_pages, "pages/");
    }

    TEST_CASE_FIXTURE(site, "page numbers lose nothing inside ties that are longer than a page") {
        fill(5000, 1250);
        CHECK(loses_nothing(recipes::drf_pages, "pages/").completeness == pagewalk::completeness::proven);
    }

    TEST_CASE_FIXTURE(site, "offsets lose none of 5,000 rows that are being edited and deleted") {
        fill(5000, 7);
        CHECK(loses_nothing(recipes::drf_offsets, "offsets/").completeness == pagewalk::completeness::proven);
        reconcile_removes_the_deleted(recipes::drf_offsets, "offsets/");
    }

    TEST_CASE_FIXTURE(site, "eight requests in flight lose nothing either") {
        for (const std::string view : {"offsets/", "pages/"}) {
            CAPTURE(view);
            const auto recipe = view == "pages/" ? recipes::drf_pages : recipes::drf_offsets;
            fill(5000, 7);
            pagewalk::sync(recipe(busy_on_threads(), live::url(), view), store, {.concurrency = 8});
            CHECK(live::lost(never_edited(), mirror()) == 0);
            const auto source = recipe(quiet(), live::url(), view);
            pagewalk::sync(source, store, {.concurrency = 8});
            CHECK(live::lost(truth(), mirror()) == 0);
            CHECK(pagewalk::reconcile(source, store, {}, {.concurrency = 8}).walk.removed > 0);
            CHECK(mirror() == truth());
            store.drop(source.stream());
        }
    }

    TEST_CASE_FIXTURE(site,
                      "links that hold page numbers lose nothing, where a plain loop loses rows for good") {
        CHECK(lost_by_links("pages/?ordering=updated_at,id", {}) == 0);
        CHECK(lost_by_links("pages/?ordering=updated_at,id", {.tokens = true}) > 0);
    }

    TEST_CASE_FIXTURE(site, "so do links that hold offsets") {
        CHECK(lost_by_links("offsets/?ordering=id", {}) == 0);
        CHECK(lost_by_links("offsets/?ordering=id", {.tokens = true}) > 0);
    }

    TEST_CASE_FIXTURE(site, "the cursor paginator loses nothing where timestamps are unique") {
        fill(5000, 1);
        CHECK(loses_nothing(recipes::drf_cursor, "cursor/").completeness ==
              pagewalk::completeness::server_cursor);
    }

    TEST_CASE_FIXTURE(site, "the cursor paginator's link to itself on a big tie is a loop error") {
        fill(1500, 1500);
        const auto problem = failure(
            [&] { return pagewalk::sync(recipes::drf_cursor(quiet(), live::url(), "cursor/"), store); });
        is_error(problem, error_kind::no_progress, "loop");
        CHECK(problem.details().report.requests < 15);
    }

    TEST_CASE_FIXTURE(site, "a page size that is cut in silence is learned") {
        fill(500, 70);
        pagewalk::sync(recipes::drf_pages(quiet(), live::url(), "small-pages/"), store);
        CHECK(mirror() == truth());
    }

    TEST_CASE_FIXTURE(site, "the throttle's 429 is waited out") {
        fill(450, 1);
        const pagewalk::report done =
            pagewalk::sync(recipes::drf_pages(quiet(), live::url(), "throttled/"), store);
        CHECK(done.retries > 0);
        CHECK(done.waited >= 1s);
        CHECK(mirror() == truth());
    }
}

} // namespace drf_test
