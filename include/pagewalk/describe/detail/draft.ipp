// Defines what describe/draft.hpp declares.

#include <pagewalk/describe/detail/api_reader.hpp>
#include <pagewalk/describe/detail/check_rows.hpp>
#include <pagewalk/describe/detail/guess_filter.hpp>
#include <pagewalk/describe/detail/guess_paging.hpp>
#include <pagewalk/describe/detail/node.hpp>

#include <array>
#include <set>

namespace pagewalk {
namespace detail::describing {

/// The URL as an API and an endpoint, without the parameters that a cursor will set.
inline sketch sketch_of(std::string_view url, std::string_view api_members) {
    if (origin_of(url).empty())
        fail(error_kind::bad_setting,
             {"the URL must be http:// or https:// and a host, with no user name or password"});
    const url_parts parts(url);
    sketch made{.api = {{"base_url", json_string(cat({parts.scheme, "://", *parts.authority}))}},
                .path = std::string(parts.path.substr(parts.path.empty() ? 0 : 1)),
                .query = query_of(url)};
    for (const node& each : node(api_members).members())
        made.api.push_back({each.name(), std::string(each.json())});
    std::erase_if(made.query, [](const name_value& each) {
        return is_among(each.name, cat({usual_sizes, " ", usual_pages, " ", usual_offsets})) &&
               to_integer<std::uint64_t>(each.value) < 100'000U && to_integer<std::uint64_t>(each.value);
    });
    std::string_view last = made.path;
    last.remove_suffix(last.ends_with('/') ? 1 : 0);
    last.remove_prefix(last.rfind('/') + 1);
    for (const char c : take_until(last, '.'))
        made.name += is_alphanumeric(c) ? c : '_';
    made.name = made.name.empty() ? "rows" : made.name;
    return made;
}

/// Drafts one list. Each step adds to the sketch what a reply has shown, and to the guesses what none can.
class drafter {
public:
    /// `http` and `settings` must outlive it.
    drafter(std::string_view url, const any_transport& http, const draft_settings& given,
            const options& settings)
        : http_(&http),
          reading_(given.reading),
          settings_(&settings),
          offered_(given.since),
          made_(sketch_of(url, given.api)) {
        for (const name_value& each : std::exchange(made_.query, {})) {
            if (secrets::sounds_secret(each.name) && !mentions(folded(each.name), "sort order page cursor"))
                take_as_key(each);
            else
                made_.query.push_back(each);
        }
    }

    draft run() {
        sample whole = read_first_page();
        const std::vector<std::string_view> rows = rows_in(whole, made_);
        made_.key_parts = guess_key(rows);
        probe server(read().source(made_.name), *settings_);
        if (paging_guess paging(server, whole, made_); !paging.run()) {
            const auto size = paging.ask_for_all();
            guess(cat({"`cursor`: no way to a second page was found, so the list is taken to come whole",
                       size ? cat({" when ", *size, " rows are asked for; a longer one is cut"}) : ""}));
        }
        confirm_key();
        const auto versions = choose_version(server, rows);
        judge_order(values_at(rows, made_.key()), versions);
        made_.columns = guess_columns(rows, made_.key());
        guess("`columns`: the types fit the first page");

        result_.findings = check(read(), made_.name, *settings_);
        for (unsigned round = 0; round < 2 && withdraw_failed_claims(); ++round)
            result_.findings = check(read(), made_.name, *settings_);
        if (!made_.since.empty())
            guess("`policy`: a change is taken to be visible within 5 minutes of its timestamp");
        result_.json = made_.to_json();
        return std::move(result_);
    }

private:
    [[nodiscard]] description read() const { return {made_.to_json(), *http_, reading_}; }
    void guess(std::string text) { result_.guesses.push_back(std::move(text)); }

    /// The draft names a variable in its place, and every message masks it.
    void take_as_key(const name_value& parameter) {
        if (std::any_of(made_.api.begin(), made_.api.end(),
                        [](const name_value& each) { return each.name == "auth"; }))
            fail(error_kind::bad_setting, {"the URL's parameter \"", excerpt(parameter.name),
                                           "\" seems to be a secret, and the draft's `auth` is "
                                           "taken; send one of the two in a header, or leave it out"});
        const std::string variable = "PAGEWALK_URL_KEY";
        const std::string key = json_object(
            {{"where", json_string(parameter.name)}, {"key", json_object({{"env", json_string(variable)}})}});
        made_.api.push_back({"auth", json_object({{"api_key", key}})});
        reading_.environment = [variable, secret = parameter.value,
                                others = reading_.environment](const std::string& name) {
            if (name == variable)
                return std::optional(secret);
            return others ? others(name) : process_variable(name);
        };
        guess(cat({"`auth`: the parameter ", excerpt(parameter.name),
                   " is taken for a secret, so the draft reads it "
                   "from the variable ",
                   variable}));
    }

    sample read_first_page() {
        sample whole = probe(read().source(made_.name), *settings_).fetch({});
        // Datasette's rows are arrays unless it is asked for objects.
        if (find_value(whole.document, "/rows/0").starts_with('[') && !query_value(whole.url, "_shape")) {
            made_.query.push_back({"_shape", "objects"});
            return read_first_page();
        }
        if (!whole.refusal.empty())
            fail(error_kind::refused, {whole.refusal});
        const auto rows = guess_rows(whole.document);
        if (!rows)
            fail(error_kind::bad_reply,
                 {"the reply holds no array of objects; a draft needs a list that has rows"});
        made_.rows = *rows;
        if (find_value(whole.document, made_.rows + "/0/node").starts_with('{'))
            made_.each = "/node";
        return whole;
    }

    /// A field may be unique in one page and not in the next. So the key is chosen again from a dozen pages,
    /// unless it is `id` and those bear it out.
    void confirm_key() {
        const description draft = read();
        survey on(access::state(draft)->lists.front(), draft.source(made_.name), *settings_);
        on.walked = on.read_from(on.first);
        check_key(on, on.walked.pages);
        if (made_.key() == "/id" && !on.failed("key"))
            return;
        std::vector<std::string_view> rows;
        std::set<std::string_view> earlier; // Pages may overlap.
        for (const sample& page : on.walked.pages) {
            for (const seen_row& each : page.rows) {
                if (!earlier.contains(each.json))
                    rows.emplace_back(each.json);
            }
            for (const seen_row& each : page.rows)
                earlier.insert(each.json);
        }
        if (!rows.empty() && (on.failed("key") || made_.key_parts.empty()))
            made_.key_parts = guess_key(rows);
        if (made_.key_parts.empty())
            guess("`key`: no fields are unique, so every sync replaces the whole list");
        else
            guess(cat({"`key`: ", excerpt(made_.key_json()), " is unique in the ", rows.size(),
                       " rows read; it must also never change"}));
    }

    /// The first field that a filter is seen to agree with, or else the likeliest.
    std::optional<version_guess> choose_version(probe& server, const std::vector<std::string_view>& rows) {
        const std::vector<version_guess> all = guess_versions(rows);
        if (all.empty() || made_.key_parts.empty()) {
            if (all.empty())
                guess("`version`: no field looks like a time of change, so every sync reads the whole list");
            return std::nullopt;
        }
        const version_guess* chosen = &all.front();
        std::string filter;
        for (const version_guess& each : all) {
            const auto found = find_filter(server, made_, each, offered_);
            if (!found)
                continue;
            take_version(each, rows.size(), found->to_json());
            const bool agrees = all.size() == 1 || filter_agrees();
            if (filter.empty() || agrees) {
                chosen = &each;
                filter = made_.since;
            }
            if (agrees)
                break;
        }
        take_version(*chosen, rows.size(), filter);
        guess(cat({"`version`: by its name, ", excerpt(chosen->at), " is taken to move with every edit",
                   chosen->format.zone ? ", and to be in " + zone_text(*chosen->format.zone) : ""}));
        if (filter.empty())
            guess("`since`: none of the usual filters works, so every sync reads the whole list");
        return *chosen;
    }

    static std::string zone_text(std::chrono::minutes east) {
        return east.count() == 0 ? "UTC" : spell_pattern({}, "%z", east).insert(3, ":");
    }

    void take_version(const version_guess& versions, std::size_t row_count, std::string filter) {
        constexpr std::array units{"", "epoch_seconds", "epoch_millis", "epoch_micros", "epoch_nanos"};
        const auto zone = versions.format.zone;
        made_.timestamp = {
            {"at", json_string(versions.at)},
            {"unit", if_any(units.at(static_cast<std::size_t>(versions.format.unit)))},
            {"zone", zone ? json_string(zone->count() == 0 ? "+00:00" : zone_text(*zone)) : ""},
            {"keep_missing", versions.times.size() < row_count ? "true" : ""}};
        made_.since = std::move(filter);
    }

    [[nodiscard]] bool filter_agrees() const {
        const std::vector<finding> findings = check(read(), made_.name, *settings_);
        return std::any_of(findings.begin(), findings.end(), [](const finding& each) {
            return each.claim == "since" &&
                   (each.verdict == verdict::holds || each.setting.ends_with("inclusive"));
        });
    }

    void judge_order(const std::vector<std::string>& keys, const std::optional<version_guess>& versions) {
        // Rows that were never edited are in the order of both key and version.
        const bool by_version =
            versions && (std::is_sorted(versions->times.begin(), versions->times.end()) ||
                         std::is_sorted(versions->times.rbegin(), versions->times.rend()));
        made_.stable_order =
            made_.pages_by_key || (made_.cursor != "single_page" && keys_in_order(keys) && !by_version);
        if (made_.stable_order)
            guess("`stable_order`: the list seems to be sorted by key, so no edit is taken to move a row");
        else if (made_.cursor != "single_page")
            guess("`stable_order` is left out, so reconcile may keep deleted rows: set it if no edit moves a "
                  "row");
    }

    /// Takes out the claims that a listing can do without. Returns whether there were any.
    bool withdraw_failed_claims() {
        const std::string before = made_.to_json();
        for (const finding& each : result_.findings) {
            if (each.verdict != verdict::fails)
                continue;
            const std::string with_claim = made_.to_json();
            if (each.setting.ends_with("inclusive")) {
                made_.inclusive = false;
                continue;
            }
            if (each.claim == "version")
                made_.timestamp.clear();
            if (each.claim == "since" || each.claim == "version")
                made_.since.clear();
            if (each.claim == "total")
                made_.total.clear();
            if (each.claim == "more")
                made_.more.clear();
            made_.stable_order = made_.stable_order && each.claim != "stable_order";
            if (made_.to_json() != with_claim)
                guess(cat({"`", each.claim, "` is left out, since it failed: ", each.text}));
        }
        return made_.to_json() != before;
    }

    const any_transport* http_;
    description_settings reading_;
    const options* settings_;
    std::string offered_;
    sketch made_;
    draft result_;
};

} // namespace detail::describing

draft describe(std::string_view url, const any_transport& http, const draft_settings& given,
               const options& settings) {
    return detail::describing::drafter(url, http, given, settings).run();
}

} // namespace pagewalk
