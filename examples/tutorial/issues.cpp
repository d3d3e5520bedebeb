#include <pagewalk/http/curl.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/store/sqlite.hpp>

#include <iostream>

int main(int argc, char** argv) try {
    const pagewalk::api repo(pagewalk::curl_transport(), {.base_url = argc > 1 ? argv[1] : ""});
    const auto issues =
        repo.list({.path = "issues", .query = {{"state", "all"}}, .since = "since"},
                  pagewalk::by_link({.size_param = "per_page"}), pagewalk::timestamp("/updated_at"));

    for (const auto& issue : pagewalk::rows(issues) | pagewalk::limit(3)) // One request.
        std::cout << pagewalk::printable(issue.get<std::string>("/title")) << '\n';

    pagewalk::sqlite_store db("issues.db"); // The next run fetches only what has changed.
    std::cout << pagewalk::sync(pagewalk::changes(issues, pagewalk::newest_seen()), db) << '\n';
} catch (const pagewalk::error& problem) {
    std::cerr << problem << '\n';
    return 1;
}
