#pragma once

#include "support/check.hpp"

#include <pagewalk/http/curl.hpp>
#include <pagewalk/store/sqlite.hpp>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include <simdjson.h>
#include <sqlite3.h>

// The server that run.py has started, and ways to compare it with a mirror that do not rely on a walk.
namespace live {

/// One value of each row, as JSON, by the row's key.
using table = std::map<std::string, std::string>;

inline std::string setting(const char* name) {
    const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): nothing sets the environment
    if (value == nullptr)
        throw std::runtime_error("these tests are started by run.py");
    return value;
}

inline std::string url() {
    return setting("SERVER_URL");
}

/// The body of the reply to one request, which must succeed.
inline std::string call(std::string method, const std::string& path, std::string body = {},
                        const std::string& authorization = {}) {
    pagewalk::request question{.method = std::move(method),
                               .url = url() + path,
                               .headers = {{"Content-Type", "application/json"}},
                               .body = std::move(body)};
    if (!authorization.empty())
        question.headers.add("Authorization", authorization);
    pagewalk::response answer;
    pagewalk::curl_transport()(question, answer);
    if (answer.status / 100 != 2)
        throw std::runtime_error(path + " gave " + std::to_string(answer.status) + ": " + answer.body);
    return answer.body;
}

inline pagewalk::auth account() {
    return pagewalk::basic(setting("SERVER_USER"), setting("SERVER_PASSWORD"));
}

/// The header that `account` sends, for `call`.
inline std::string account_header() {
    check::script recorder{check::ok("[]")};
    const pagewalk::api api(recorder, {.base_url = check::base_url, .auth = account()});
    check::keys(pagewalk::rows(api.list({}, pagewalk::single_page())));
    return std::string(recorder.requests().front().headers.find("Authorization").value_or(""));
}

/// libcurl, but `work` is done before each request except the first.
inline pagewalk::any_transport between_requests(std::function<void()> work) {
    return [work = std::move(work), http = std::make_shared<pagewalk::curl_transport>(),
            first = true](const pagewalk::request& question, pagewalk::response& answer) mutable {
        if (!std::exchange(first, false))
            work();
        (*http)(question, answer);
    };
}

/// A string's text, or any other value's JSON.
inline std::string text_of(simdjson::dom::element value) {
    return value.is_string() ? std::string(value.get_string().value()) : simdjson::minify(value);
}

inline std::string text_at(const std::string& json, std::string_view pointer) {
    simdjson::dom::parser parser;
    return text_of(parser.parse(json).at_pointer(pointer).value());
}

/// The value at `pointer` in each row of the array at `rows`, by the row's `id`.
inline table listed(const std::string& json, std::string_view rows, std::string_view pointer) {
    simdjson::dom::parser parser;
    const simdjson::dom::array all = parser.parse(json).at_pointer(rows).get_array().value();
    table found;
    for (const simdjson::dom::element row : all)
        found[text_of(row["id"].value())] = text_of(row.at_pointer(pointer).value());
    return found;
}

/// The value at `pointer` in each row of a SQLite mirror.
inline table mirrored(const std::string& file, std::string_view pointer) {
    sqlite3* opened = nullptr;
    sqlite3_open(file.c_str(), &opened);
    const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> db(opened, sqlite3_close);
    table found;
    const auto take = [](void* into, int /*count*/, char** values, char** /*names*/) {
        static_cast<table*>(into)->emplace(values[0], values[1]);
        return 0;
    };
    if (sqlite3_exec(db.get(), "SELECT key, body FROM pagewalk_rows", take, &found, nullptr) != SQLITE_OK)
        throw std::runtime_error(sqlite3_errmsg(db.get()));
    for (auto& [key, body] : found)
        body = text_at(body, pointer);
    return found;
}

/// How many rows of `truth` are missing from `copy`, or stale there.
inline std::ptrdiff_t lost(const table& truth, const table& copy) {
    return std::ranges::count_if(truth, [&copy](const auto& row) {
        const auto held = copy.find(row.first);
        return held == copy.end() || held->second != row.second;
    });
}

} // namespace live
