// Defines what describe/draft.hpp declares.

#include <pagewalk/describe/detail/api_reader.hpp>
#include <pagewalk/describe/detail/guess_paging.hpp>
#include <pagewalk/describe/detail/node.hpp>

#include <array>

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
        : http_(&http), reading_(given.reading), settings_(&settings), made_(sketch_of(url, given.api)) {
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
        find_key(rows);
        probe server(read().source(made_.name), *settings_);
        if (paging_guess paging(server, whole, made_); !paging.run()) {
            const auto size = paging.ask_for_all();
            guess(cat({"`cursor`: no way to a second page was found, so the list is taken to come whole",
                       size ? cat({" when ", *size, " rows are asked for; a longer one is cut"}) : ""}));
        }
        const auto versions = guess_version(rows);
        if (versions)
            find_filter(server, *versions, rows.size());
        else
            guess("`version`: no field looks like a time of change, so every sync reads the whole list");
        judge_order(values_at(rows, made_.key), versions);
        made_.columns = guess_columns(rows, made_.key);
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

    void find_key(const std::vector<std::string_view>& rows) {
        made_.key = guess_key(rows).value_or("");
        if (made_.key.empty())
            guess("`key`: no field is unique, so the whole row is its key, and an edit makes a new row");
        else if (made_.key != "/id")
            guess(cat(
                {"`key`: ", excerpt(made_.key), " is unique in the first page; it must also never change"}));
    }

    /// A filter is one that gives rows from before the oldest, and none from after the newest.
    void find_filter(probe& server, const version_guess& versions, std::size_t row_count) {
        constexpr std::array units{"", "epoch_seconds", "epoch_millis", "epoch_micros", "epoch_nanos"};
        made_.timestamp = {{"at", json_string(versions.at)},
                           {"unit", if_any(units.at(static_cast<std::size_t>(versions.format.unit)))},
                           {"zone", versions.format.zone ? R"("+00:00")" : ""},
                           {"keep_missing", versions.times.size() < row_count ? "true" : ""}};
        guess(cat({"`version`: by its name, ", excerpt(versions.at), " is taken to move with every edit",
                   versions.format.zone ? ", and to be in UTC" : ""}));
        const auto [oldest, newest] = std::minmax_element(versions.times.begin(), versions.times.end());
        const auto lists_rows = [&](std::string_view name, instant bound, bool older) {
            const sample got = server.fetch({}, {{std::string(name), spell(bound, versions.format.unit)}});
            const std::vector<std::string> values = values_at(rows_in(got, made_), versions.at);
            return !got.refusal.empty()
                       ? older
                       : std::any_of(values.begin(), values.end(), [&](const std::string& value) {
                             const auto time = try_instant(scalar_text(value), versions.format);
                             return time && (*time < bound) == older;
                         });
        };
        const std::string field = versions.at.substr(versions.at.rfind('/') + 1);
        const std::string names = cat(
            {field, "__gte ", field, "_gte since updated_since updatedSince modified_since modifiedSince ",
             "updated_after updatedAfter modified_after ", field, "_min ", field, "[gte]"});
        constexpr std::chrono::days aside(2); // More than any zone.
        for (std::string_view rest = names; !rest.empty() && made_.since.empty();) {
            const std::string_view name = take_until(rest, ' ');
            if (!lists_rows(name, std::min(*newest + aside, instant::max()), true) &&
                lists_rows(name, std::max(*oldest - aside, instant()), false))
                made_.since = name;
        }
        if (made_.since.empty())
            guess("`since`: none of the usual filters works, so every sync reads the whole list");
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
    sketch made_;
    draft result_;
};

} // namespace detail::describing

draft describe(std::string_view url, const any_transport& http, const draft_settings& given,
               const options& settings) {
    return detail::describing::drafter(url, http, given, settings).run();
}

} // namespace pagewalk
