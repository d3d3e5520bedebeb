#include "selection.hpp"

#include "database.hpp"
#include "described.hpp"
#include "text.hpp"

#include <pagewalk/apis/afflux.hpp>
#include <pagewalk/apis/earhiva.hpp>
#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/http/quota.hpp>

#ifdef MIRROR_HAS_POSTGRES
#include <pagewalk/store/postgres_quota.hpp>
#endif

#include <algorithm>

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
        preset_changes(given,
                       pagewalk::quota(given.quota())); // Wrong usage is refused before a database is opened.
        preset_ = preset_changes(given, budget_for(given, token(), given.quota(), stop));
        lists_ = {given.required("--resource")};
        return;
    }
    refuse_beside_description(given, {"--api", "--base-url", "--size"});
    described_ = read_description(given);
    for (const std::string& name : named_lists(given, *described_))
        add_with_parents(name);
    std::map<pagewalk::stream_id, std::string> owners;
    for (const std::string& name : lists_) {
        if (!described_->parent(name).empty())
            continue;
        if (const auto [owner, is_new] = owners.emplace(described_->source(name).stream(), name); !is_new)
            throw usage_error(
                "the lists " + owner->second + " and " + name +
                " would share their rows and checkpoint; give one of them an `endpoint.filter`");
    }
    const pagewalk::stream_id& any = owners.begin()->first;
    const auto windows = given.has("--quota") ? given.quota() : described_->windows();
    described_ = read_description(given, budget_for(given, any.api + ' ' + any.scope, windows, stop));
}

void selection::add_with_parents(const std::string& list) {
    if (list.empty() || std::ranges::count(lists_, list) > 0)
        return;
    add_with_parents(described_->parent(list));
    lists_.push_back(list);
}

std::vector<target> selection::targets(const std::string& list, const stored_rows& stored,
                                       const std::function<void(const std::string&)>& refused) const {
    if (preset_)
        return {{"", *preset_}};
    const std::string parent = described_->parent(list);
    if (parent.empty())
        return {{lists_.size() > 1 ? list + ": " : "", described_->source(list)}};
    std::vector<target> all;
    std::set<pagewalk::stream_id> streams; // Two parents may give the same.
    for (const target& above : targets(parent, stored)) {
        for (target& each : children(above, list, stored, refused)) {
            if (streams.insert(each.source.stream()).second)
                all.push_back(std::move(each));
        }
    }
    return all;
}

std::vector<target> selection::children(const target& above, const std::string& list,
                                        const stored_rows& stored,
                                        const std::function<void(const std::string&)>& refused) const {
    std::vector<target> all;
    for (const auto& [key, body] : stored(above.source.stream())) {
        const std::string label = list + " of " + excerpt(key) + ": ";
        try {
            all.push_back({label, described_->source(list, body), above.source, key});
        } catch (const pagewalk::error& problem) {
            if (refused)
                refused(label + problem.what());
        }
    }
    return all;
}

std::set<pagewalk::stream_id> selection::child_streams(const stored_rows& stored) const {
    std::set<pagewalk::stream_id> streams;
    for (const std::string& list : described_->names()) {
        for (const target& each : targets(list, stored)) {
            if (each.parent)
                streams.insert(each.source.stream());
        }
    }
    return streams;
}

std::string selection::parent(const std::string& list) const {
    return described_ ? described_->parent(list) : "";
}

bool selection::children_chosen(const std::string& list) const {
    return std::ranges::any_of(lists_, [&](const std::string& other) { return parent(other) == list; });
}

bool selection::has_children(const std::string& list) const {
    return described_ && std::ranges::any_of(described_->names(), [&](const std::string& other) {
               return described_->parent(other) == list;
           });
}

} // namespace mirror
