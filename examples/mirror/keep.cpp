// The verbs that keep a mirror.

#include "arguments.hpp"
#include "console.hpp"
#include "database.hpp"
#include "verbs.hpp"

#include <pagewalk/apis/afflux.hpp>
#include <pagewalk/apis/earhiva.hpp>
#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/pagewalk.hpp>

#ifdef MIRROR_HAS_POSTGRES
#include <pagewalk/store/postgres_quota.hpp>
#endif

#include <string>
#include <vector>

namespace mirror {

namespace {

arguments read(std::span<char* const> words, std::vector<std::string_view> valued,
               std::vector<std::string_view> switches) {
    valued.insert(valued.end(), {"--api", "--base-url", "--resource", "--db", "--scope", "--header", "--size",
                                 "--quota", "--concurrency"});
    switches.insert(switches.end(), {"--print", "--set-aside", "--trace"});
    arguments given(words, valued, switches);
    if (!given.rest().empty())
        throw usage_error("a word belongs to no option");
    return given;
}

pagewalk::http_source changes(const arguments& given, const pagewalk::any_budget& budget) {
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

/// Calls `work(changes, store)` with the store that `--db` names.
template <class Work>
int with_mirror(const arguments& given, const pagewalk::cancellation& stop, Work work) {
    const std::string db = given.required("--db");
    const std::vector<pagewalk::quota_window> windows = given.quota();
    pagewalk::http_source source = changes(given, pagewalk::quota(windows));
#ifdef MIRROR_HAS_POSTGRES
    if (is_postgres(db) && !windows.empty())
        source = changes(given, pagewalk::postgres_quota(db, token(), windows, {.cancel = stop}));
#endif
    return with_store(db, stop, [&](auto& store) { return work(source, store); });
}

void summarise(console& out, const pagewalk::reconcile_report& done, bool dry_run) {
    out.summarise(done.walk);
    out.say(std::to_string(done.missing) + " missing, " + std::to_string(done.differing) + " differing, " +
            std::to_string(done.surplus) + " no longer listed, " + std::to_string(done.walk.removed) +
            " removed" + (dry_run ? " (dry run)" : ""));
    if (!done.kept_because.empty())
        out.say("rows that are no longer listed stay: " + done.kept_because);
}

} // namespace

int sync(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given = read(words, {"--every", "--reconcile-every"}, {"--restart"});
    const auto every = given.interval("--every");
    const auto reconcile_every = given.interval("--reconcile-every");
    if (reconcile_every && !every)
        throw usage_error("--reconcile-every needs --every");
    console out(given.has("--print"));
    const pagewalk::options settings = options_for(given, out, stop);
    return with_mirror(given, stop, [&](const pagewalk::http_source& source, auto& store) {
        if (given.has("--restart"))
            store.forget_checkpoint(source.stream());
        if (!every) {
            out.summarise(pagewalk::sync(source, store, settings));
            return 0;
        }
        int status = 0;
        pagewalk::poller polls(settings);
        polls.add(source, store,
                  {.every = *every, .reconcile_every = reconcile_every.value_or(pagewalk::duration())});
        polls.run([&](const pagewalk::poll_result& result) {
            if (result.failure)
                out.say(result.failure->what());
            else if (result.reconciled)
                summarise(out, *result.reconciled, false);
            else
                out.summarise(result.report);
            status = result.stopped ? 1 : 0;
        });
        return status;
    });
}

int reconcile(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given = read(words, {}, {"--dry-run", "--force"});
    const pagewalk::reconcile_settings wanted{.dry_run = given.has("--dry-run"),
                                              .force = given.has("--force")};
    console out(given.has("--print"));
    const pagewalk::options settings = options_for(given, out, stop);
    return with_mirror(given, stop, [&](const pagewalk::http_source& source, auto& store) {
        const pagewalk::reconcile_report done = pagewalk::reconcile(source, store, wanted, settings);
        summarise(out, done, wanted.dry_run);
        return done.needs_force && !wanted.dry_run ? 1 : 0;
    });
}

} // namespace mirror
