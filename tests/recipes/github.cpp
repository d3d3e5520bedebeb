#include "support/check.hpp"

#include <pagewalk/apis/github.hpp>

#include <algorithm>
#include <functional>

namespace github_test {
namespace {

using namespace check;

pagewalk::apis::github preset(pagewalk::any_transport http) {
    return {std::move(http), {.token = "sesame", .base_url = base_url}};
}

/// Issues sorted by change, each dated some minutes after nine.
struct tracker {
    struct issue {
        int id;
        int minute;
    };

    static int number_after(const std::string& url, const std::string& name, int otherwise) {
        const std::size_t at = url.find(name);
        return at == std::string::npos ? otherwise : std::stoi(url.substr(at + name.size()));
    }

    pagewalk::response operator()(const pagewalk::request& question) {
        urls.push_back(question.url);
        const int size = number_after(question.url, "per_page=", 30);
        const int first = (number_after(question.url, "&page=", 1) - 1) * size;
        const int since = number_after(question.url, "since=2024-05-01T09%3A", 0);
        std::string rows;
        int index = 0;
        for (const issue& each : issues) {
            index += each.minute >= since ? 1 : 0;
            if (each.minute < since || index <= first || index > first + size)
                continue;
            rows += (rows.empty() ? R"({"id":)" : R"(,{"id":)") + std::to_string(each.id) +
                    R"(,"updated_at":"2024-05-01T09:)" + std::to_string(each.minute) + R"(:00Z"})";
        }
        if (urls.size() <= edits) {
            issues.front().minute = 50;
            std::ranges::rotate(issues, issues.begin() + 1);
        }
        return ok('[' + rows + ']', {{"Date", "Wed, 01 May 2024 12:00:00 GMT"}});
    }

    std::vector<issue> issues;
    std::size_t edits = 0; ///< After that many requests each, the oldest issue is edited.
    std::vector<std::string> urls;
};

TEST_CASE("github: a list follows Link, and sends the token, the media type and a user agent") {
    script http{ok(R"([{"id":2}])", {{"Link", R"(</v9/repositories/7/labels?after=Yx>; rel="next")"}}),
                ok(R"([{"id":1}])")};
    CHECK(keys(pagewalk::rows(preset(http).list("repos/a/b/labels"))) == "2 1");
    const pagewalk::request& second = http.requests().at(1);
    CHECK(second.url == base_url + "/repositories/7/labels?after=Yx");
    CHECK(second.headers.find("Authorization") == "Bearer sesame");
    CHECK(second.headers.find("Accept") == "application/vnd.github+json");
    CHECK(second.headers.find("User-Agent").has_value());
}

TEST_CASE("github: changes lose no issue to edits, inside a long tie either, and go on from the watermark") {
    for (const int tie : {10, 250}) {
        tracker server;
        for (int id = 0; id < 300; ++id)
            server.issues.push_back({id, 10 + (id / tie)});
        server.edits = 2;
        const auto issues = preset(std::ref(server)).changes("repos/a/b/issues");
        pagewalk::memory_store<> store;
        CHECK(pagewalk::sync(issues, store, on_virtual_time()).completeness ==
              pagewalk::completeness::proven);
        CHECK(store.snapshot(issues.stream()).size() == 300);
        CHECK(contains(store.snapshot(issues.stream()).at("0"), "09:50"));
        CHECK(contains(server.urls.front(), "/repos/a/b/issues?state=all&sort=updated&direction=asc"));

        server.issues = {{300, 55}};
        server.urls.clear();
        server.edits = 0;
        CHECK(pagewalk::sync(issues, store, on_virtual_time()).written == 1);
        CHECK(contains(server.urls.front(), "since=2024-05-01T09%3A50"));
    }
}

TEST_CASE("github: files with equal contents are different rows") {
    script http{ok(R"([{"sha":"9f","filename":"a"},{"sha":"9f","filename":"b"}])"),
                ok(R"([{"sha":"9f","name":"a","path":"d/a"},{"sha":"9f","name":"b","path":"d/b"}])")};
    CHECK(keys(pagewalk::rows(preset(http).list("repos/a/b/pulls/1/files"))) == "a b");
    CHECK(keys(pagewalk::rows(preset(http).list("repos/a/b/contents/d"))) == "d/a d/b");
}

TEST_CASE("github: commits are keyed by their sha, and a 204 is an empty list") {
    const auto serve = [](const pagewalk::request& question) {
        return contains(question.url, "commits") ? ok(R"([{"sha":"9f"}])") : pagewalk::response{204};
    };
    CHECK(keys(pagewalk::rows(preset(serve).list("repos/a/b/commits"))) == "9f");
    CHECK(keys(pagewalk::rows(preset(serve).list("repos/a/b/contributors"))).empty());
}

TEST_CASE("github: the wait grows while a secondary limit is met again") {
    script http;
    http.then({403, {}, R"({"message":"You hit a secondary rate limit."})"}, 3).then(ok("[]"));
    auto rows = pagewalk::rows(preset(http).list("issues"), on_virtual_time());
    CHECK(keys(rows).empty());
    CHECK(rows.report().waited == 1min + 2min + 4min);
}

pagewalk::duration waited_after(const pagewalk::response& refusal) {
    script http{refusal, ok(R"([{"id":1}])")};
    auto rows = pagewalk::rows(preset(http).list("issues"), on_virtual_time());
    CHECK(keys(rows) == "1");
    return rows.report().waited;
}

TEST_CASE("github: a rate limit is waited out, as a 403 or a 429") {
    for (const int status : {403, 429}) {
        CHECK(waited_after({status, {{"retry-after", "7"}}, "{}"}) == 7s);
        CHECK(waited_after({status, {}, R"({"message":"You hit a secondary rate limit."})"}) == 1min);
        CHECK(waited_after({status,
                            {{"x-ratelimit-remaining", "0"},
                             {"x-ratelimit-reset", "1714564890"},
                             {"Date", "Wed, 01 May 2024 12:00:00 GMT"}},
                            "{}"}) == 90s);
    }
}

TEST_CASE("github: a reset that is too far off is an error that says when") {
    script http{{403,
                 {{"x-ratelimit-remaining", "0"},
                  {"x-ratelimit-reset", "1714568400"},
                  {"Date", "Wed, 01 May 2024 12:00:00 GMT"}},
                 "{}"}};
    const auto problem = failure([&] { return keys(pagewalk::rows(preset(http).list("issues"))); });
    CHECK(problem.kind() == error_kind::throttled);
    CHECK(problem.details().retry_after == 1h);
}

TEST_CASE("github: any other 403 is a closed door") {
    script http{{403, {{"x-ratelimit-remaining", "4000"}}, R"({"message":"Not yours."})"}};
    is_error(failure([&] { return keys(pagewalk::rows(preset(http).list("issues"))); }), error_kind::denied,
             "Not yours.");
}

} // namespace
} // namespace github_test
