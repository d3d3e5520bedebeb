#include "shop.hpp"

#include <filesystem>
#include <fstream>

namespace description_test {
namespace {

using namespace shop_support;

const std::string sample = R"({
  "api": {"base_url": "https://api.example/v9", "auth": {"bearer": {"env": "SHOP_TOKEN"}}},
  "lists": {
    "items": {
      "endpoint": {"path": "items", "query": {"shape": "objects"}, "rows": "/items", "since": "since", "stable_order": true},
      "cursor": {"by_token": {"next": "/next", "param": "after", "size_param": "limit"}},
      "version": {"timestamp": {"at": "/updated", "zone": "+00:00"}},
      "policy": {"newest_seen": {"margin": "5m"}}
    },
    "orders": {
      "endpoint": {"path": "orders", "query": {"sort": "updated"}, "rows": "/items", "total": "/total", "since": {"query": "since"}},
      "cursor": {"reanchor": {"by_page": {"size_param": "limit"}}},
      "version": {"timestamp": {"at": "/updated"}, "order": "oldest_first"},
      "policy": {"newest_seen": {}}
    }
  }
})";

pagewalk::description_settings with_token() {
    return {.environment = [](const std::string& name) {
        return name == "SHOP_TOKEN" ? std::optional<std::string>("open-sesame") : std::nullopt;
    }};
}

pagewalk::error refusal(const std::string& text) {
    return failure([&] { return pagewalk::description(text, {}, with_token()); });
}

TEST_CASE("description: its lists are the sources that C++ makes, and go on from their checkpoints") {
    shop server(250);
    std::string authorization;
    const auto http = [&](const pagewalk::request& question) {
        authorization = question.headers.find("Authorization").value_or("");
        return server(question);
    };
    const pagewalk::description described("\xEF\xBB\xBF" + sample, http, with_token());
    CHECK(described.names() == std::vector<std::string>{"items", "orders"});
    CHECK(described.source("items").stream() ==
          pagewalk::api({}, {.base_url = base_url})
              .list({.path = "items", .query = {{"shape", "objects"}}}, pagewalk::single_page())
              .stream());
    pagewalk::memory_store<> store;
    for (const std::string& name : described.names()) {
        CHECK(pagewalk::sync(described.source(name), store, on_virtual_time()).written == 250);
        server.items[3].updated = server.tick();
        CHECK(pagewalk::sync(described.source(name), store, on_virtual_time()).rows == 1);
    }
    CHECK(authorization == "Bearer open-sesame");
    is_error(failure([&] { return described.source("order"); }), error_kind::bad_setting,
             "nearest is \"orders\"");
}

TEST_CASE("description: a mistake is refused with its place, and an unknown name with the nearest known") {
    struct mistake {
        const char* right;
        const char* wrong;
        const char* place;
        const char* words;
    };
    for (const mistake& each : std::initializer_list<mistake>{
             {"\"rows\"", "\"rwos\"", "/lists/items/endpoint/rwos",
              R"(line 5 of the description: unknown name "rwos"; the nearest is "rows")"},
             {"by_token", "byToken", "/lists/items/cursor/byToken", "nearest is \"by_token\""},
             {"\"lists\"", "\"list\"", "/list", "nearest is \"lists\""},
             {"oldest_first", "oldest", "/lists/orders/version/order", "oldest_first"},
             {"\"/items\"", "\"items\"", "/lists/items/endpoint/rows", "write \"/items\""},
             {"\"/next\"", "7", "/lists/items/cursor/by_token/next", "found a number"},
             {"true", "\"yes\"", "/lists/items/endpoint/stable_order", "true or false"},
             {"\"5m\"", "5", "/lists/items/policy/newest_seen/margin", "such as \"500ms\""},
             {"\"5m\"", "\"99999999999d\"", "/lists/items/policy/newest_seen/margin", "length of time"},
             {"+00:00", "CET", "/lists/items/version/timestamp/zone", "offset from UTC"},
             {R"("param": "after")", "\"size\": -1", "/lists/items/cursor/by_token/size", "whole number"},
             {R"("param": "after")", "\"size\": 1", "/lists/items/cursor/by_token", "`next` and `param`"},
             {R"("path": "items")", R"("rows": "/a")", "/lists/items/endpoint/rows", "given twice"},
             {R"("path": "items")", R"("path": "https://a.example")", "/lists/items", "no host"},
             {R"("path": "items")", R"("decoder": {"xml": {}})", "/lists/items/endpoint/decoder/xml",
              "without XML"},
             {"https://", "", "/api", "base URL"},
             {"SHOP_TOKEN", "OTHER", "/api/auth/bearer/env", "OTHER is not set"},
             {R"({"env": "SHOP_TOKEN"})", "\"open-sesame\"", "/api/auth/bearer", "a secret is given as"},
             {"\"lists\": {", "\"lists\": {,", "", "not JSON"},
             // The pairings that do not compile in C++.
             {R"(, "order": "oldest_first")", "", "/lists/orders/cursor", "oldest_first"},
             {R"(, "since": {"query": "since"})", "", "/lists/orders/cursor", "`since`"},
             {R"({"newest_seen": {"margin": "5m"}})", R"({"durable_cursor": {}})", "/lists/items/policy",
              "by_durable_token"},
             {R"({"newest_seen": {"margin": "5m"}})", R"({"highest_seen": {}})", "/lists/items/policy",
              "another kind"},
             {R"({"timestamp": {"at": "/updated", "zone": "+00:00"}})", "null", "/lists/items/policy",
              "no `version`"}}) {
        const pagewalk::error problem = refusal(replaced(sample, each.right, each.wrong));
        is_error(problem, error_kind::bad_setting, each.words);
        CHECK(problem.details().path == std::string(each.place));
        CHECK_FALSE(contains(problem.what(), "open-sesame"));
    }
}

TEST_CASE("description: a secret may come from a file beside it, and go to any place") {
    const folder scratch;
    std::ofstream(scratch / "key") << "open-sesame\n";
    script http{ok("[]")};
    const pagewalk::description described(
        with_list(
            R"("endpoint": {}, "cursor": {"single_page": {}})",
            R"(, "auth": {"api_key": {"where": {"header": "X-Key"}, "key": {"file": "key"}}}, "headers": {"X-Too": {"file": "key"}})"),
        http, {.folder = scratch / ""});
    CHECK(keys(pagewalk::rows(described.source("items"))).empty());
    CHECK(http.requests().at(0).headers.find("X-Key") == "open-sesame");
    CHECK(http.requests().at(0).headers.find("X-Too") == "open-sesame");
    is_error(refusal(replaced(sample, "env", "file")), error_kind::bad_setting, "cannot read the file");
}

TEST_CASE("description: its quota paces its requests") {
    shop server(250);
    const pagewalk::description described(
        replaced(sample, "\"auth\"",
                 R"("traffic": {"budget": {"quota": [{"requests": 1, "per": "1.5s"}]}}, "auth")"),
        std::ref(server), with_token());
    CHECK(described.windows().at(0).per == 1500ms);
    CHECK(pagewalk::sync(described.source("items"), pagewalk::memory_store<>(), on_virtual_time()).waited >=
          3s);
}

TEST_CASE("description: indenting a body anew does not rename its stream") {
    const auto stream = [](const std::string& body) {
        return pagewalk::description(
                   with_list(R"("cursor": {"single_page": {}}, "endpoint": {"body": )" + body + '}'), {})
            .source("items")
            .stream();
    };
    CHECK(stream("{ \"q\" :\n \"a b\" }") == stream(R"({"q":"a b"})"));
    CHECK(stream(R"({"q":"ab"})") != stream(R"({"q":"a b"})"));
}

TEST_CASE("description: reconcile reads a list's `listing` in its place") {
    shop server(30);
    std::string paths;
    const auto http = [&](const pagewalk::request& question) {
        paths += question.url;
        return server(question);
    };
    const pagewalk::description described(
        replaced(
            sample, "\"policy\"",
            R"("listing": {"endpoint": {"path": "plain", "rows": "/items"}, "cursor": {"by_offset": {}}}, "policy")"),
        http, with_token());
    CHECK(pagewalk::reconcile(described.source("items"), pagewalk::memory_store<>(), {}, on_virtual_time())
              .missing == 30);
    CHECK(paths.starts_with(base_url + "/plain"));
}

const std::string family = R"({"api": {"base_url": "https://api.example/v9"}, "lists": {
    "users": {"endpoint": {"path": "users"}, "cursor": {"single_page": {}}},
    "notes": {"parent": "users", "cursor": {"single_page": {}},
              "endpoint": {"path": "users/{/name}/notes", "query": {"of": "{/name}"}, "body": {"who": "{/name}"}}}}})";

TEST_CASE("description: a child's request takes its parent's values, which stay text in every place") {
    script http{ok(R"([{"id":1,"name":"a/b?\"{/id}"},{"id":2}])"), ok(R"([{"id":9}])")};
    const pagewalk::description described(family, http);
    CHECK(described.parent("notes") == "users");
    std::vector<pagewalk::owned_row> users;
    for (const pagewalk::row& user : pagewalk::rows(described.source("users")))
        users.push_back(user.own());
    CHECK(keys(pagewalk::rows(described.source("notes", users.at(0).json()))) == "9");
    CHECK(http.requests().at(1).url ==
          base_url + "/users/a%2Fb%3F%22%7B%2Fid%7D/notes?of=a%2Fb%3F%22%7B%2Fid%7D");
    CHECK(http.requests().at(1).body == R"({"who":"a/b?\"{/id}"})");
    is_error(failure([&] { return described.source("notes", users.at(1).json()); }), error_kind::bad_row,
             "/name");
    is_error(failure([&] { return described.source("notes"); }), error_kind::bad_setting,
             "a row of \"users\"");
}

TEST_CASE("description: two child lists need streams of their own") {
    const auto with_twin = [](const std::string& more) {
        const std::string plain = R"("plain": {"parent": "users", "cursor": {"single_page": {}},
            "endpoint": {"path": "users/{/name}/notes"}}, )";
        return replaced(family, R"("notes": {)",
                        plain + R"("twin": {"parent": "users", "cursor": {"single_page": {}},
            "endpoint": {"path": "users/{/name}/notes")" +
                            more + R"(}}, "notes": {)");
    };
    is_error(refusal(with_twin("")), error_kind::bad_setting, "those of \"plain\"");
    CHECK(pagewalk::description(with_twin(R"(, "filter": "twin of {/name}")"), {}).names().size() == 4);
}

TEST_CASE("description: a parent must exist, lead to a top, and set its children apart") {
    is_error(refusal(replaced(family, R"("parent": "users")", R"("parent": "user")")),
             error_kind::bad_setting, "nearest is \"users\"");
    is_error(refusal(replaced(family, R"("parent": "users")", R"("parent": "notes")")),
             error_kind::bad_setting, "circle");
    is_error(refusal(replaced(family, R"("parent": "users",)", "")), error_kind::bad_setting, "no `parent`");
    is_error(refusal(replaced(family, "users/{/name}/notes\"", R"(notes", "filter": "")")),
             error_kind::bad_setting, "takes {users:/name}, so this must too");
}

TEST_CASE("a description that is not JSON is refused with the line") {
    for (const auto& [slip, words] :
         std::initializer_list<std::pair<const char*, const char*>>{{"// \"a", "JSON has no comments"},
                                                                    {R"("a": [1, ],)", "no comma may follow"},
                                                                    {R"("a: 1,)", "a string is not closed"},
                                                                    {"a: 1,", "expected"},
                                                                    {"\"\xE9\": 1,", "not UTF-8"}}) {
        const pagewalk::error problem =
            refusal(std::string("{\n\"$comment\": \"//, ]\",\n") + slip + "\n\"api\": {}\n}");
        is_error(problem, error_kind::bad_setting, "line 3 of the description is not JSON");
        is_error(problem, error_kind::bad_setting, words);
    }
    is_error(refusal(std::string("\xFF\xFE{\0}\0", 6)), error_kind::bad_setting, "UTF-16");
}

TEST_CASE("a description's size, depth and line of parents have limits") {
    is_error(refusal(std::string(pagewalk::longest_description + 1, ' ')), error_kind::bad_setting,
             "4194304 bytes");
    is_error(refusal(std::string(65, '[') + std::string(65, ']')), error_kind::bad_setting, "64 levels");
    std::string lists = R"("l0": {"endpoint": {}, "cursor": {"single_page": {}}})";
    for (int i = 1; i <= 33; ++i)
        lists +=
            pagewalk::detail::cat({R"(, "l)", i, R"(": {"parent": "l)", i - 1, R"(", "endpoint": {"path": ")",
                                   i, R"(/{/id}"}, "cursor": {"single_page": {}}})"});
    is_error(refusal(R"({"api": {"base_url": "http://a"}, "lists": {)" + lists + "}}"),
             error_kind::bad_setting, "32 lists at /lists/l33");
}

TEST_CASE("a secret's file may begin with a byte order mark, and has a limit") {
    const folder home;
    const auto sent_with = [&home](const std::string& bytes) {
        std::ofstream(home / "token", std::ios::binary) << bytes;
        script http{ok("[]")};
        const pagewalk::description described(with_list(R"("endpoint": {}, "cursor": {"single_page": {}})",
                                                        R"(, "auth": {"bearer": {"file": "token"}})"),
                                              http, {.folder = home / ""});
        CHECK(keys(pagewalk::rows(described.source("items"))).empty());
        return http.requests().at(0).headers.find("Authorization").value();
    };
    CHECK(sent_with("\xEF\xBB\xBFsesame\r\n") == "Bearer sesame");
    is_error(failure([&] { return sent_with(std::string("\xFF\xFEs\0", 4)); }), error_kind::bad_setting,
             "UTF-16");
    is_error(failure([&] { return sent_with(std::string(65'537, 's')); }), error_kind::bad_setting,
             "65536 bytes");
}

TEST_CASE("a parent's value cannot end the literal that it stands in") {
    script http{ok("[]")};
    const pagewalk::description described(R"json({"api": {"base_url": "http://a"}, "lists": {
        "people": {"endpoint": {}, "cursor": {"single_page": {}}},
        "notes": {"parent": "people", "cursor": {"single_page": {}}, "endpoint": {
            "path": "people('{/n}')/{/n}", "query": {"$filter": "name eq '{/n}'", "plain": "{/n}"},
            "body": {"it's": "{/n}", "sql": "n = '{/n}'", "graph": "of(n: \"{/n}\")"}}}}})json",
                                          http);
    CHECK(keys(pagewalk::rows(described.source("notes", R"({"n":"O'B\""})"))).empty());
    const pagewalk::request& sent = http.requests().at(0);
    CHECK(pagewalk::detail::percent_decoded(sent.url) ==
          R"(http://a/people('O''B"')/O'B"?$filter=name eq 'O''B"'&plain=O'B")");
    CHECK(sent.body == R"json({"it's":"O'B\"","sql":"n = 'O''B\"'","graph":"of(n: \"O'B\\\"\")"})json");
}

} // namespace
} // namespace description_test
