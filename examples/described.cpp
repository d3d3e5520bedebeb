// Drafts a description from a URL, checks it, and keeps a mirror by it.

#include <pagewalk/describe/draft.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/testing/server.hpp>

#include <iostream>
#include <string>

int main() {
    pagewalk::testing::server http({.rows = 250});
    const std::string url = "https://api.example/api/v1/employees";
    pagewalk::memory_store db;

    // [describe]
    const std::string json = pagewalk::describe(url, http).json; // Or the text of a file.
    const pagewalk::description hr(json, http);
    for (const pagewalk::finding& each : pagewalk::check(hr, "employees"))
        std::cout << each.claim << ' ' << to_string(each.verdict) << ": " << each.text << '\n';
    const pagewalk::report done = pagewalk::sync(hr.source("employees"), db);
    // [/describe]

    std::cout << json;
    return done.written == 250 ? 0 : 1;
}
