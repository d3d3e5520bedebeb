#include "support/replies.hpp"

#include <pagewalk/describe/check.hpp>
#include <pagewalk/formats/unpack.hpp>

#include <set>

// What real APIs need beyond their paging.
namespace real_apis_test {
namespace {

using namespace check;
namespace pw = pagewalk;
using pw::detail::cat;

pw::description described(const std::string& lists, pw::any_transport http, const std::string& api = "",
                          pw::description_settings settings = {}) {
    settings.unpack = pw::unpack;
    settings.environment = [](const std::string&) { return "a/b&'c\""; };
    return {
        cat({R"({"variables": {"org": {"env": "ORG"}, "year": 2031}, "api": {"base_url": "https://api.example")",
             api, "},\n", R"("lists": {)", lists, "}}"}),
        std::move(http), settings};
}

std::string list_at(const std::string& endpoint, const std::string& more = "",
                    const std::string& name = "l") {
    return cat({"\"", name, R"(": {"endpoint": {)", endpoint, "}",
                contains(more, "cursor") ? "" : R"(, "cursor": {"single_page": {}})", more, "}"});
}

pw::http_source source(const std::string& endpoint, pw::any_transport http, const std::string& more = "",
                       const std::string& api = "") {
    return described(list_at(endpoint, more), std::move(http), api).source("l");
}

std::string bodies(const pw::memory_store<>& db, const pw::http_source& list) {
    std::multiset<std::string> all;
    for (const auto& [key, body] : db.snapshot(list.stream()))
        all.insert(body);
    std::string text;
    for (const std::string& each : all)
        text += each;
    return text;
}

TEST_CASE("a variable stays a value in a path, query, header and body, and is not searched itself") {
    script server{ok("[]"), ok("[]")};
    const std::string list = list_at(
        R"("path": "o/{$org}/{$year}", "query": {"q": "org eq '{$org}'"}, "headers": {"X-Org": "{$org}"},
                                        "body": {"org": "{$org}", "graph": "query($id:ID){a{b}}"})");
    const pw::http_source first = described(list, server).source("l");
    walk_keys(first);
    const pw::request sent = server.requests().at(0);
    CHECK(sent.url == "https://api.example/o/a%2Fb%26%27c%22/2031?q=org%20eq%20%27a%2Fb%26%27%27c%22%27");
    CHECK(sent.headers.find("X-Org") == "a/b&'c\"");
    CHECK(sent.body == R"({"org":"a/b&'c\"","graph":"query($id:ID){a{b}}"})");

    const pw::http_source second =
        described(list, server, "", {.variables = {{"org", "{$year}"}}}).source("l");
    walk_keys(second);
    CHECK(contains(server.requests().at(1).url, "/o/%7B%24year%7D/"));
    CHECK(first.stream() != second.stream());
    is_error(failure([&] { return described(list, server, "", {.variables = {{"org", "a\r\nB: c"}}}); }),
             error_kind::bad_setting, "line break");
    is_error(failure([&] { return described(list, server, "", {.variables = {{"ogr", "a"}}}); }),
             error_kind::bad_setting, "nearest is \"org\"");
}

TEST_CASE("a variable cannot lead the base URL to another host") {
    const auto with_site = [](const std::string& site) {
        return pw::description(
            R"({"variables": {"site": ""}, "api": {"base_url": "https://{$site}.shop.example"},
            "lists": {"l": {"endpoint": {}, "cursor": {"single_page": {}}}}})",
            {}, {.variables = {{"site", site}}});
    };
    CHECK(with_site("eu").source("l").stream().scope == "site=eu");
    is_error(failure([&] { return with_site("other.example/"); }), error_kind::bad_setting, "base URL");
}

TEST_CASE("a variable is refused as a secret, since it would be stored") {
    is_error(failure([] {
                 return described(list_at(""), {}, R"(, "headers": {"Authorization": "Token {$org}"})");
             }),
             error_kind::bad_setting, "stored and shown");
    is_error(failure([] {
                 return pw::description(R"({"variables": {"api_token": "a"}, "api": {}, "lists": {"l": {}}})",
                                        {});
             }),
             error_kind::bad_setting, "stored and shown");
}

TEST_CASE("for_each gives one stream for each combination, under each parent") {
    std::set<std::string> asked_for;
    const auto server = [&](const pw::request& question) {
        asked_for.insert(question.url.substr(20) + question.headers.find("X-Of").value_or(""));
        return ok(R"([{"id":1}])");
    };
    const std::string lists =
        list_at(R"("path": "{$a}{$b}")", R"(, "for_each": {"a": ["x", "y"], "b": [1, 2]})") + ',' +
        list_at(R"("path": "c/{$k}", "headers": {"X-Of": "+{/id}"})",
                R"(, "parent": "l", "for_each": {"k": ["p", "q"]})", "c");
    pw::sync(described(lists, server).lists(), pw::memory_store(), on_virtual_time());
    CHECK(asked_for == std::set<std::string>{"x1", "x2", "y1", "y2", "c/p+1", "c/q+1"});
    CHECK(pw::check(described(lists, server), "c", on_virtual_time())
              .front()
              .text.starts_with(R"(for {"k":"p"}, )"));
}

TEST_CASE("a mistake in a new setting is refused with its line and the nearest name") {
    const auto refuses = [](const std::string& endpoint, const std::string& more, const char* words) {
        const std::string lists =
            list_at(R"("path": "repos")", "", "repos") + ",\n" + list_at(endpoint, more);
        const pw::error problem = failure([&] { return described(lists, {}); });
        is_error(problem, error_kind::bad_setting, words);
        is_error(problem, error_kind::bad_setting, "line 3 ");
    };
    const std::string child = R"(, "parent": "repos")";
    refuses(R"("path": "{$ogr}")", "", R"(nearest is "org")");
    refuses(R"("path": "{$stat}")", R"(, "for_each": {"state": [1]})", R"(nearest is "state")");
    refuses(R"("path": "a")", R"(, "for_each": {"state": [1, 2]})", "does not take {$state}");
    refuses(R"("path": "{$s}")", R"(, "for_each": {"s": []})", "at least one value");
    refuses(R"("path": "{$s}")", R"(, "for_each": {"s": [1, 1]})", "twice");
    refuses(R"("path": "{repo:/id}")", child, R"(nearest is "repos")");
    refuses(R"("path": "{repos:/id}")", "", "names no `parent`");
    refuses(R"("path": "{/id}")", child + R"(, "columns": {"a": {"of": "repo"}})", R"(nearest is "repos")");
    refuses(R"("path": "{$org}")", R"(, "columns": {"a": {"variable": "or"}})", R"(nearest is "org")");
    refuses(R"("removed_row": "/a")", "", R"(nearest is "removed_rows")");
    refuses(R"("rows": ["/a", "b"])", "", "not a JSON Pointer");
    refuses(R"("today": {"parm": "d"})", "", R"(nearest is "param")");
    refuses(R"("query": {"a": "{/a}", "b": "{/b}"}, "filter": "of {/a}")", child, "takes {repos:/b}");
    refuses(R"("since": {"query": "q", "spelled": "org:{$org} after:{}"})", "", "can stand only in");
    refuses(R"("today": {"param": "to", "days": -1})",
            R"(, "version": {"timestamp": {"at": "/v"}}, "policy": {"newest_seen": {}})", "before `today`");
    refuses(R"("method": "get")", "", "capitals");
    refuses(R"("key": [{"at": "/a", "optional": true}])", "", "not optional");
    refuses(R"("path": "a")", R"(, "cursor": {"by_page": {"param": {"path": "n"}}})", "no {n}");
    refuses(R"("rows": "/*/a", "more": "/m")", R"(, "cursor": {"by_offset": {"overlap": 0}})", "by position");
    refuses(R"("rows": "/*/a", "pages": "/p")", R"(, "cursor": {"by_page": {"overlap": 0}})", "by position");
}

TEST_CASE("rows with no key are a snapshot, which only a whole reading replaces") {
    script server{ok(R"({"rows":[{"n":1},{"n":1}],"next":"x"})"),
                  ok(R"({"rows":[{"n":1},{"n":"\n"}],"next":""})"),
                  ok(R"({"rows":[{"n":3}],"next":"x"})"),
                  status(400),
                  ok(R"({"rows":[{"n":4},{"n":1}],"next":""})"),
                  ok(R"({"rows":[],"next":""})"),
                  ok(R"({"rows":[],"next":""})")};
    const pw::http_source list = source(R"("rows": "/rows", "key": [])", server,
                                        R"(, "cursor": {"by_token": {"next": "/next", "param": "c"}})");
    pw::memory_store db;
    pw::sync(list, db, on_virtual_time());
    failure([&] { return pw::sync(list, db, on_virtual_time()); });
    CHECK(bodies(db, list) == R"({"n":"\n"}{"n":1}{"n":1}{"n":1})");
    const pw::report done = pw::sync(list, db, on_virtual_time());
    CHECK((done.written == 1 && done.removed == 3));
    CHECK(pw::reconcile(list, db, {.dry_run = true}, on_virtual_time()).surplus == 2);
    CHECK(bodies(db, list) == R"({"n":1}{"n":4})");
    CHECK(pw::sync(list, db, on_virtual_time()).removed == 2);
}

TEST_CASE("rows with no key are never read in ranges that overlap, and are no parents") {
    const auto report = [](const pw::request&) { return ok(R"([{"v":"2031-03-04T09:00:00Z"}])"); };
    const std::string bounds = R"("key": [], "since": "a", "until": "b")";
    const std::string version = R"(, "version": {"timestamp": {"at": "/v"}})";
    pw::memory_store db;
    CHECK(contains(pw::sync(source(bounds, report, version), db, {.concurrency = 8}).serial_because,
                   "need a key"));
    is_error(
        failure([&] { return pw::sync(source(bounds + R"(, "cap": {"rows": 100})", report, version), db); }),
        error_kind::bad_setting, "only with a `key`");
    const auto lists = described(list_at(R"("key": [])", "", "days") + ',' +
                                     list_at(R"("path": "{/v}")", R"(, "parent": "days")"),
                                 report)
                           .lists();
    is_error(failure([&] { return pw::sync(lists, db); }), error_kind::bad_setting, "a parent needs a `key`");
}

TEST_CASE("one range of a capped list that is absent is not taken for the whole list") {
    const auto list = source(
        R"("since": "a", "until": "b", "cap": {"span": "7d"}, "bounds": {"earliest": "2020-01-01T00:00:00Z"})",
        [](const pw::request&) { return status(409); }, R"(, "version": {"timestamp": {"at": "/v"}})",
        R"(, "errors": {"judge": [{"status": 409, "kind": "absent"}]})");
    is_error(walk_failure(list), error_kind::absent, "409");
}

TEST_CASE("an apostrophe that is never closed quotes nothing") {
    script server{ok("[]")};
    walk_keys(source(R"("query": {"q": "it's {$org}"})", server));
    CHECK(pw::testing::query_value(server.requests().at(0), "q") == "it's a/b&'c\"");
}

TEST_CASE("what a sign-in is sent reaches no message, wherever it stands") {
    const auto echo = [](const pw::request& question) {
        const std::string header = question.headers.find("Authorization").value_or("");
        return pw::response{.status = 400,
                            .body = cat({R"({"message":")", question.url, " ", question.body, " ",
                                         header.substr(header.find(' ') + 1), "\"}"})};
    };
    for (
        const char* auth :
        {R"({"oauth2": {"token_url": "t", "client_id": "me", "form": {"grant_type": "password", "pw": "open-sesame"}}})",
         R"({"login": {"path": "in?user=someone&pass=open-sesame", "token": "/t"}})",
         R"({"login": {"path": "in", "headers": {"Authorization": "Basic open-sesame"}, "token": "/t"}})"}) {
        const std::string said =
            walk_failure(source(R"("path": "a")", echo, "", cat({R"(, "auth": )", auth}))).what();
        CAPTURE(said);
        CHECK(contains(said, "***"));
        CHECK_FALSE(contains(said, "open-sesame"));
    }
}

TEST_CASE("a snapshot that is read by position has each row once, at any width") {
    const auto server = [](const pw::request& question) {
        const int from = std::stoi(*pw::detail::query_value(question.url, "offset"));
        std::string rows;
        for (int i = from; i < std::min(from + 10, 35); ++i)
            rows += cat({i == from ? "" : ",", R"({"n":)", i % 7, "}"});
        return ok('[' + rows + ']');
    };
    for (const std::size_t width : {1U, 4U})
        CHECK(pw::sync(source(R"("key": [])", server,
                              R"(, "cursor": {"by_offset": {"size_param": "n", "size": 10}})"),
                       pw::memory_store(), {.concurrency = width})
                  .written == 35);
}

TEST_CASE("a list that is absent is empty for now, and no row is removed on its word") {
    const std::string judge = R"(, "errors": {"judge": [{"status": [409, 503], "kind": "absent"}]})";
    for (const char* endpoint : {"", R"("key": [])"}) {
        pw::response answer = ok(R"([{"id":1}])");
        const pw::http_source list =
            source(endpoint, [&answer](const pw::request&) { return answer; }, "", judge);
        pw::memory_store db;
        pw::sync(list, db, on_virtual_time());
        answer = status(503);
        const pw::report done = pw::sync(list, db, on_virtual_time());
        CHECK((done.absent == 1 && done.requests == 1 && done.unlisted == 0));
        CHECK(pw::reconcile(list, db, {.force = true}, on_virtual_time()).walk.absent == 1);
        CHECK(db.size(list.stream()) == 1);
        CHECK(walk_keys(list).empty());
    }
    const pw::http_source broken_off =
        source(R"("rows": "/rows")", script{one_row(1, "x"), status(409)},
               R"(, "cursor": {"by_token": {"next": "/next", "param": "c"}})", judge);
    is_error(walk_failure(broken_off), error_kind::absent, "409");
}

TEST_CASE("rows may stand in nested arrays, and a group without its array is named") {
    const auto read = [](const std::string& groups, const std::string& more = "") {
        return source(R"("rows": "/groups/*/members")" + more, always(ok(R"({"groups":)" + groups + '}')));
    };
    CHECK(walk_keys(read(R"([{"members":[{"id":1},{"id":2}]},{"members":[]},{"members":[{"id":3}]}])")) ==
          "1 2 3");
    CHECK(walk_keys(read(R"({"a":{"members":[{"id":1}]},"b":{"members":[{"id":2}]}})")) == "1 2");
    CHECK(walk_keys(read("[]")).empty());
    const std::string optional = R"(, "rows_optional": true)";
    const std::string gap = R"([{"name":"none"},{"members":[{"id":1}]},{"members":null}])";
    is_error(walk_failure(read(gap)), error_kind::bad_reply, "found nothing at /groups/*/members");
    CHECK(walk_keys(read(gap, optional)) == "1");
    is_error(walk_failure(read(R"([{"members":[{"id":1}]},{"members":{"id":2}}])", optional)),
             error_kind::bad_reply, "an object");
    is_error(walk_failure(read(R"([{"members":[{"id":1}]}}])")), error_kind::bad_reply);
}

TEST_CASE("nested rows are all read where the server's positions count groups") {
    const auto server = [](const pw::request& question) {
        const auto number = [&](const char* name, const char* otherwise) {
            return std::stoi(pw::detail::query_value(question.url, name).value_or(otherwise));
        };
        const int from = number("offset", "0") + (2 * (number("page", "1") - 1));
        std::string groups;
        for (int group = from; group < std::min(from + 2, 9); ++group) {
            std::string members;
            for (int i = 0; i < (group / 2 == 1 ? 0 : group + 1); ++i)
                members += cat({i == 0 ? "" : ",", R"({"id":)", (100 * group) + i, "}"});
            groups += cat({group == from ? "" : ",", R"({"m":[)", members, "]}"});
        }
        const bool more = from + 2 < 9;
        return ok(cat({R"({"g":[)", groups, R"(],"more":)", more ? "true" : "false", R"(,"next":)",
                       more ? cat({R"("?offset=)", from + 2, "\""}) : "null", "}"}));
    };
    const std::string by_page = R"(, "cursor": {"by_page": {"size_param": "n", "size": 2}})";
    for (const auto& [signal, cursor] : std::vector<pw::name_value>{
             {"", R"(, "cursor": {"by_link": {"next": "/next"}})"}, {R"(, "more": "/more")", by_page}}) {
        INFO(signal, cursor);
        CHECK(pw::sync(source(R"("rows": "/g/*/m")" + signal, server, cursor), pw::memory_store(),
                       on_virtual_time())
                  .written == 45 - 7);
    }
}

TEST_CASE("a reply may hold added, modified and removed rows in arrays of their own") {
    script server{
        ok(R"({"removed":[],"modified":[],"added":[{"id":1},{"id":2},{"id":3}],"next":"a","more":false})"),
        ok(R"({"removed":[{"id":2},"3",4],"modified":[{"id":1,"v":2},{"id":5,"v":2}],"added":[{"id":4},{"id":5}],"next":"b","more":false})"),
        ok(R"({"added":[],"modified":[],"next":"c","more":false})")};
    const pw::http_source list = source(
        R"("rows": ["/added", "/modified"], "removed_rows": "/removed", "more": "/more")", server,
        R"(, "cursor": {"by_durable_token": {"next": "/next", "param": {"body": "/cursor"}}}, "policy": {"durable_cursor": {}})",
        R"(, "traffic": {"retry": {"attempts": 1}})");
    pw::memory_store db;
    pw::sync(list, db, on_virtual_time());
    pw::sync(list, db, on_virtual_time());
    CHECK(bodies(db, list) == R"({"id":1,"v":2}{"id":5,"v":2})");
    is_error(failure([&] { return pw::sync(list, db, on_virtual_time()); }), error_kind::bad_reply,
             "at /removed");
}

TEST_CASE("today's date is the walk's first, in its zone, and makes no new stream") {
    script server{one_row(1, "x"), one_row(2)};
    const pw::http_source list =
        source(R"("path": "d/{day}", "rows": "/rows", "today": [{"param": {"path": "day"}, "zone": "+02:00"},
        {"param": "from", "days": -1, "pattern": "%s"}])",
               server, R"(, "cursor": {"by_token": {"next": "/next", "param": "c"}})");
    pw::instant now = pw::instant() + 47h;
    walk_keys(list, {.observer = [&now](const pw::event&) { now = now + 24h; },
                     .runtime = {.now = [&now] { return now; }}});
    CHECK(server.requests().at(1).url == "https://api.example/d/1970-01-03?from=0&c=x");
    CHECK(list.stream().resource + list.stream().filter == "d/{day}");
}

TEST_CASE("a body may go with a GET or as a form, and a position may stand in the path") {
    script server{one_row(1, "a/b"), one_row(2), one_row(1, "a&b"), one_row(2)};
    walk_keys(source(R"("path": "r/{at}", "rows": "/rows", "method": "GET", "body": {"q": 1})", server,
                     R"(, "cursor": {"by_token": {"next": "/next", "param": {"path": "at"}}})"));
    walk_keys(source(R"("rows": "/rows", "form": true, "body": {"q": "a b", "f": [1, 2]})", server,
                     R"(, "cursor": {"by_token": {"next": "/next", "param": {"body": "/at"}}})"));
    const std::vector<pw::request> sent = server.requests();
    CHECK(sent.at(0).url == "https://api.example/r/");
    CHECK(cat({sent.at(1).method, " ", sent[1].url, sent[1].body}) ==
          R"(GET https://api.example/r/a%2Fb{"q":1})");
    CHECK(cat({sent.at(3).method, " ", sent[3].body}) == "POST q=a%20b&f=1&f=2&at=a%26b");
    CHECK(sent[3].headers.find("Content-Type") == "application/x-www-form-urlencoded");
}

TEST_CASE("a part of a key may be null, and a pattern may hold seconds since 1970") {
    const std::string rows = R"([{"a":1,"b":null},{"a":1,"b":""},{"a":1,"b":"~"},{"a":2}])";
    const std::string key = R"("key": [{"at": "/b", "optional": true}, "/a"])";
    CHECK(walk_keys(source(key, always(ok(rows)))) == "~/1 /1 ~0/1 ~/2");
    is_error(walk_failure(source(key, always(ok(R"([{"b":1}])")))), error_kind::bad_row, "/a");
    const auto timed = owned_rows(
        whole_list(R"([{"id":1,"t":"@86400.25"}])", {}, pw::timestamp("/t", {.pattern = "@%s.%f"})));
    CHECK(timed.at(0).version().time() == pw::instant() + 24h + 250ms);
}

/// `files` copies of `content`, in a zip archive, or else in one gzip file.
std::string packed(const std::string& content, bool is_zip, int files = 1) {
    std::string bytes(content.size() + 4096, '\0');
    std::size_t size = 0;
    archive* writer = archive_write_new();
    is_zip ? archive_write_set_format_zip(writer)
           : archive_write_set_format_raw(writer) + archive_write_add_filter_gzip(writer);
    archive_write_set_bytes_in_last_block(writer, 1);
    archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
    for (int i = 0; i < files; ++i) {
        archive_entry* entry = archive_entry_new();
        archive_entry_set_pathname(entry, cat({i, ".csv"}).c_str());
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_write_header(writer, entry);
        archive_write_data(writer, content.data(), content.size());
        archive_entry_free(entry);
    }
    archive_write_free(writer);
    return bytes.substr(0, size);
}

TEST_CASE("a body may be a gzip or zip file, and one that is cut or too large is refused") {
    const auto list = [](const std::string& body) {
        return source(R"("packed": true, "decoder": {"csv": {}})", always(ok(body)), "",
                      R"(, "traffic": {"limits": {"body_bytes": 50000}, "retry": {"attempts": 1}})");
    };
    for (const bool is_zip : {false, true}) {
        const std::string whole = packed("id\n1\n2\n", is_zip);
        CHECK(walk_keys(list(whole)) == "1 2");
        for (std::size_t length = 1; length < whole.size(); ++length) {
            INFO(is_zip, " ", length, " of ", whole.size());
            CHECK_THROWS_AS(walk_keys(list(whole.substr(0, length))), pw::error);
        }
        is_error(walk_failure(list(packed(std::string(1'000'000, 'a'), is_zip))), error_kind::limit,
                 "body_bytes");
    }
    is_error(walk_failure(list(packed("id\n1\n", true, 2))), error_kind::bad_reply, "more than one file");
}

} // namespace
} // namespace real_apis_test
