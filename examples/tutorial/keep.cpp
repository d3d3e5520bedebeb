#include <pagewalk/http/curl.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/store/sqlite.hpp>

#include <iostream>

int main(int argc, char** argv) try {
    pagewalk::api_settings settings{.base_url = argc > 1 ? argv[1] : ""};
    if (argc > 2)
        settings.auth = pagewalk::bearer(pagewalk::secret::file(argv[2]));
    const pagewalk::api repo(pagewalk::curl_transport(), settings);
    const auto issues =
        repo.list({.path = "issues", .query = {{"state", "all"}}, .since = "since", .stable_order = true},
                  pagewalk::by_link({.size_param = "per_page"}), pagewalk::timestamp("/updated_at"));

    pagewalk::sqlite_store db("issues.db");
    const auto changed = pagewalk::changes(issues, pagewalk::newest_seen());
    const pagewalk::reconcile_report found = pagewalk::reconcile(changed, db, {}, {.concurrency = 4});
    std::cout << found.walk.removed << " removed, " << db.size(changed.stream()) << " kept\n";
} catch (const pagewalk::error& problem) {
    std::cerr << problem << '\n';
    return 1;
}
