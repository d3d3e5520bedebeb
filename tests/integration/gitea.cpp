#include "live.hpp"

#include <recipes/gitea.hpp>

#include <thread>

namespace gitea_test {

using namespace check;

constexpr int issue_count = 120;

/// A repository with `issue_count` issues, made once and shared by the tests.
class repository {
public:
    static repository& shared() {
        static repository made;
        return made;
    }

    int newest = issue_count; ///< The number of the last issue that is left.

    [[nodiscard]] std::string base_url() const { return base_url_; }
    [[nodiscard]] pagewalk::auth user() const { return pagewalk::bearer(token_); }
    [[nodiscard]] const live::table& titles() const { return titles_; }
    [[nodiscard]] std::string issues() const { return "repos/" + owner_ + "/notes/issues"; }

    [[nodiscard]] pagewalk::http_source changes(pagewalk::any_transport http) const {
        return recipes::gitea_issues(std::move(http), base_url_, user(), owner_, "notes",
                                     pagewalk::newest_seen({.margin = 1s}));
    }

    void rename(int number) {
        note(call("PATCH", issues() + '/' + std::to_string(number), R"({"title":"renamed"})"));
    }

    void remove(int number) {
        const std::string issue = issues() + '/' + std::to_string(number);
        titles_.erase(live::text_at(call("GET", issue), "/id"));
        call("DELETE", issue);
    }

private:
    repository() {
        token_ = live::text_at(live::call("POST", "/api/v1/users/" + owner_ + "/tokens",
                                          R"({"name":"tests","scopes":["all"]})", live::account_header()),
                               "/sha1");
        call("POST", "user/repos", R"({"name":"notes","private":true})");
        for (int i = 1; i <= issue_count; ++i)
            note(call("POST", issues(), R"({"title":"issue )" + std::to_string(i) + R"("})"));
    }

    std::string call(const std::string& method, const std::string& path, const std::string& body = {}) {
        return live::call(method, "/api/v1/" + path, body, "Bearer " + token_);
    }
    void note(const std::string& issue) {
        titles_[live::text_at(issue, "/id")] = live::text_at(issue, "/title");
    }

    std::string base_url_ = live::url() + "/api/v1";
    std::string owner_ = live::setting("SERVER_USER");
    std::string token_;
    live::table titles_;
};

TEST_SUITE("gitea") {

    TEST_CASE("Link leads through every issue, although a page of 100 is cut to 50") {
        const repository& notes = repository::shared();
        const pagewalk::api gitea(pagewalk::curl_transport(),
                                  {.base_url = notes.base_url(), .auth = notes.user()});
        auto rows = pagewalk::rows(
            gitea.list({.path = notes.issues()}, pagewalk::by_link({.size_param = "limit", .size = 100})));
        live::table titles;
        for (const pagewalk::row& row : rows)
            titles.emplace(row.key(), row.get<std::string>("/title"));
        CHECK(titles == notes.titles());
        CHECK(rows.report().completeness == pagewalk::completeness::proven);
    }

    TEST_CASE(
        "page numbers learn the cut size and lose nothing to deletions, and since brings the edits alone") {
        repository& notes = repository::shared();
        const folder scratch;
        pagewalk::sqlite_store store(scratch / "mirror.db");
        std::this_thread::sleep_for(3s); // Until the issues are older than the margin.

        int& newest = notes.newest;
        const pagewalk::report first =
            pagewalk::sync(notes.changes(live::between_requests([&] { notes.remove(newest--); })), store);
        CHECK(newest <= issue_count - 2);
        CHECK(first.completeness == pagewalk::completeness::proven);
        CHECK(live::lost(notes.titles(), live::mirrored(scratch / "mirror.db", "/title")) == 0);

        for (const int number : {3, 60, 99})
            notes.rename(number);
        const pagewalk::report second = pagewalk::sync(notes.changes(pagewalk::curl_transport()), store);
        CHECK(second.rows == 3);
        CHECK(second.written == 3);

        pagewalk::reconcile(notes.changes(pagewalk::curl_transport()), store);
        CHECK(live::mirrored(scratch / "mirror.db", "/title") == notes.titles());
    }

    TEST_CASE("Link alone loses nothing to deletions") {
        repository& notes = repository::shared();
        const pagewalk::api gitea(live::between_requests([&notes] { notes.remove(notes.newest--); }),
                                  {.base_url = notes.base_url(), .auth = notes.user()});
        live::table titles;
        for (const pagewalk::row& row :
             pagewalk::rows(gitea.list({.path = notes.issues()}, pagewalk::by_link())))
            titles.emplace(row.key(), row.get<std::string>("/title"));
        CHECK(titles.size() > notes.titles().size());
        CHECK(live::lost(notes.titles(), titles) == 0);
    }
}

} // namespace gitea_test
