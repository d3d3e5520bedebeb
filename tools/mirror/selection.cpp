#include "selection.hpp"

#include "database.hpp"
#include "described.hpp"

#include <pagewalk/apis/afflux.hpp>
#include <pagewalk/apis/earhiva.hpp>
#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/http/quota.hpp>

#ifdef MIRROR_HAS_POSTGRES
#include <pagewalk/store/postgres_quota.hpp>
#endif

#include <algorithm>
#include <set>

namespace mirror {

namespace {

pagewalk::http_source preset_changes(const arguments& given, const pagewalk::any_budget& budget) {
    const auto from = [&]<class Api, class Settings>(Settings settings) {
        settings.token = token();
        settings.base_url = given.required("--base-url");
        settings.scope = given.find("--scope").value_or("");
        settings.page_size = given.number("--size").value_or(settings.page_size);
        settings.headers = given.headers();
        settings.traffic.budget = budget;
        return Api(pagewalk::curl_transport(), settings).changes(given.required("--resource"));
    };
    namespace apis = pagewalk::apis;
    const std::string name = given.required("--api");
    if (name == "locco")
        return from.operator()<apis::locco>(apis::locco_settings());
    if (name == "earhiva")
        return from.operator()<apis::earhiva>(apis::earhiva_settings());
    if (name == "afflux")
        return from.operator()<apis::afflux>(apis::afflux_settings());
    throw usage_error("--api must be locco, earhiva or afflux");
}

/// Through PostgreSQL it is shared by all processes that give the same `key`.
pagewalk::any_budget budget_for([[maybe_unused]] const arguments& given,
                                [[maybe_unused]] const std::string& key,
                                const std::vector<pagewalk::quota_window>& windows,
                                [[maybe_unused]] const pagewalk::cancellation& stop) {
#ifdef MIRROR_HAS_POSTGRES
    if (const std::string db = given.required("--db"); is_postgres(db) && !windows.empty())
        return pagewalk::postgres_quota(db, key, windows, {.cancel = stop});
#endif
    return pagewalk::quota(windows);
}

} // namespace

selection::selection(const arguments& given, const pagewalk::cancellation& stop) {
    if (!given.has("--description")) {
        if (given.has("--set"))
            throw usage_error("--set needs --description");
        preset_changes(given,
                       pagewalk::quota(given.quota())); // Wrong usage is refused before a database is opened.
        const pagewalk::http_source preset =
            preset_changes(given, budget_for(given, token(), given.quota(), stop));
        lists = {given.required("--resource")};
        roots = {preset.stream()};
        tree.add(lists.front(), preset);
        return;
    }
    refuse_beside_description(given, {"--api", "--base-url", "--size"});
    described = read_description(given);
    std::set<std::string> taken;
    for (std::string name : named_lists(given, *described)) {
        for (std::size_t depth = 1; !name.empty(); name = described->parent(name), ++depth) {
            levels = std::max(levels, depth);
            if (!taken.insert(name).second)
                continue;
            lists.push_back(name);
            if (!described->parent(name).empty())
                continue;
            for (const pagewalk::http_source& each : described->sources(name))
                roots.push_back(each.stream());
        }
    }
    const auto windows = given.has("--quota") ? given.quota() : described->windows();
    described = read_description(
        given, budget_for(given, roots.front().api + ' ' + roots.front().scope, windows, stop));
    tree = described->lists();
    if (const auto name = given.find("--resource"))
        tree = tree.only(*name);
}

} // namespace mirror
