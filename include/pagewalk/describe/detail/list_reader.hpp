#pragma once

#include <pagewalk/core/detail/pattern.hpp>
#include <pagewalk/cursor/by_last_key.hpp>
#include <pagewalk/cursor/by_link.hpp>
#include <pagewalk/cursor/by_position.hpp>
#include <pagewalk/cursor/by_token.hpp>
#include <pagewalk/cursor/reanchor.hpp>
#include <pagewalk/cursor/single_page.hpp>
#include <pagewalk/describe/detail/spec.hpp>
#include <pagewalk/describe/detail/values.hpp>
#include <pagewalk/formats/csv.hpp>
#include <pagewalk/formats/reshape.hpp>
#include <pagewalk/watermark/durable_cursor.hpp>
#include <pagewalk/watermark/highest_seen.hpp>
#include <pagewalk/watermark/newest_seen.hpp>
#include <pagewalk/watermark/server_mark.hpp>
#include <pagewalk/watermark/sync_token.hpp>

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

// Reads one of a description's `lists`, and refuses the pairings that `api::list` and `changes` do not
// compile.
namespace pagewalk::detail::describing {

template <>
inline void read_setting(const node& from, item_rules& into) {
    pointer_setting row{&into.row};
    read_object(from, {{"row", row}, {"query", into.query}, {"absent_is_deleted", into.absent_is_deleted}});
}

template <>
inline void read_setting(const node& from, bound_rules& into) {
    read_object(from, {{"inclusive", into.inclusive},
                       {"earliest", into.earliest},
                       {"resolution", into.resolution},
                       {"pattern", into.pattern}});
    if (!into.pattern.empty())
        require_pattern(into.pattern);
}

template <>
inline void read_setting(const node& from, trust_settings& into) {
    read_object(from, {{"short_page", into.short_page},
                       {"tokens", into.tokens},
                       {"uncapped", into.uncapped},
                       {"missing_next", into.missing_next},
                       {"since", into.since},
                       {"replica_lag", into.replica_lag}});
}

template <>
inline void read_setting(const node& from, cap_settings& into) {
    read_object(from, {{"rows", into.rows}, {"span", into.span}});
}

template <>
inline void read_setting(const node& from, date_param& into) {
    read_object(from,
                {{"param", into.param}, {"days", into.days}, {"pattern", into.pattern}, {"zone", into.zone}});
    require_pattern(into.pattern);
    if (!into.param)
        from.refuse("`param` is required");
}

inline body_decoder read_decoder(const node& from, const endpoint& where, const description_settings& given) {
    const node kind = chosen(from, {"xml", "csv", "keyed_rows", "lone_row"});
    if (kind.name() == "xml") {
        std::vector<std::string> arrays;
        read_object(kind, {{"arrays", arrays}});
        if (!given.xml)
            kind.refuse("this program was built without XML; see `description_settings::xml`");
        return given.xml(std::move(arrays));
    }
    if (kind.name() == "csv") {
        std::string separator = ",";
        std::string_view key = where.key.parts().empty() || !where.key.parts().front()
                                   ? std::string_view()
                                   : where.key.parts().front().places().front();
        std::string column = key.empty() ? "id" : take_pointer_name(key);
        read_object(kind, {{"separator", separator}, {"column", column}});
        if (separator.size() != 1)
            kind.refuse("the `separator` is one character");
        return kind.placed([&] { return csv(separator.front(), column); });
    }
    if (kind.name() == "lone_row") {
        read_object(kind, {});
        return lone_row(where.rows);
    }
    std::string member = "id";
    read_object(kind, {{"member", member}});
    return keyed_rows(where.rows, member);
}

inline endpoint read_endpoint(const node& from, const description_settings& given) {
    endpoint made;
    node rows;
    pointer_setting removed_rows{&made.removed_rows};
    bool is_packed = false;
    pointer_setting each{&made.each};
    node body;
    node decoder;
    read_object(from, {{"path", made.path},
                       {"query", made.query},
                       {"headers", made.headers},
                       {"body", body},
                       {"rows", rows},
                       {"each", each},
                       {"rows_optional", made.rows_optional},
                       {"json_lines", made.json_lines},
                       {"key", made.key},
                       {"more", made.more},
                       {"total", made.total},
                       {"pages", made.pages},
                       {"remaining", made.remaining},
                       {"since", made.since},
                       {"until", made.until},
                       {"bounds", made.bounds},
                       {"removed", made.removed},
                       {"partial", made.partial},
                       {"stable_order", made.stable_order},
                       {"never_deletes", made.never_deletes},
                       {"item", made.item},
                       {"filter", made.filter},
                       {"decoder", decoder},
                       {"trust", made.trust},
                       {"last", made.last},
                       {"signals_optional", made.signals_optional},
                       {"cap", made.cap},
                       {"removed_rows", removed_rows},
                       {"method", made.method},
                       {"form", made.form},
                       {"today", made.today},
                       {"packed", is_packed}});
    if (rows) {
        for (const node& one : rows.elements()) {
            pointer_setting place{&made.more_rows.emplace_back()};
            setting("rows", place).read(one);
        }
        if (made.more_rows.empty())
            rows.refuse("expected at least one JSON Pointer");
        made.rows = made.more_rows.front();
        made.more_rows.erase(made.more_rows.begin());
    }
    // The body is part of the stream's name, which must not change when the file is indented anew.
    made.body = body.is_text() ? body.text() : minified(body.json());
    if (decoder)
        made.decoder = read_decoder(decoder, made, given);
    if (is_packed && !given.unpack)
        from.child("packed").refuse(
            "this program was built without libarchive; see `description_settings::unpack`");
    if (is_packed)
        made.decoder = given.unpack(made.decoder);
    return made;
}

inline void read_version(const node& from, list_spec& into) {
    node time;
    node counter;
    node sorted;
    read_object(from, {{"timestamp", time}, {"sequence", counter}, {"order", sorted}});
    if (static_cast<bool>(time) == static_cast<bool>(counter))
        from.refuse("expected exactly one of `timestamp` and `sequence`");
    field at;
    if (time) {
        timestamp_settings settings;
        read_object(time, {{"at", at},
                           {"unit", settings.unit},
                           {"zone", settings.zone},
                           {"keep_missing", settings.keep_missing},
                           {"pattern", settings.pattern}});
        into.versions = time.placed([&] { return timestamp(at, settings).layout; });
    } else {
        sequence_settings settings;
        read_object(counter, {{"at", at}, {"keep_missing", settings.keep_missing}});
        into.versions = sequence(at, settings).layout;
    }
    if (!at)
        (time ? time : counter).refuse("`at` is required");
    if (sorted)
        into.order = static_cast<order>(sorted.one_of({"other", "oldest_first", "newest_first"}));
}

template <class Cursor>
void install_cursor(cursor_spec& into, Cursor made) {
    into.durable = is_durable<Cursor> && !into.reanchors;
    if (into.reanchors)
        into.install = [anchored = reanchor(std::move(made))](walk_plan& plan) { plan.set_cursor(anchored); };
    else
        into.install = [made = std::move(made)](walk_plan& plan) { plan.set_cursor(made); };
}

template <class Settings>
void note_paging(cursor_spec& into, paging kind, const Settings& settings) {
    into.kind = kind;
    into.size = settings.size;
    into.sized = static_cast<bool>(settings.size_param);
    into.params = {settings.size_param};
    if constexpr (requires { settings.param; })
        into.params.push_back(settings.param);
}

inline void read_position_cursor(const node& from, cursor_spec& into) {
    position_settings settings;
    read_object(from, {{"param", settings.param},
                       {"size_param", settings.size_param},
                       {"size", settings.size},
                       {"size_echo", settings.size_echo},
                       {"from_zero", settings.from_zero},
                       {"overlap", settings.overlap},
                       {"patience", settings.patience}});
    note_paging(into, from.name() == "by_page" ? paging::page : paging::offset, settings);
    into.sized = into.sized || param_access::carries_size(settings.param);
    if (into.kind == paging::page)
        install_cursor(into, by_page(std::move(settings)));
    else
        install_cursor(into, by_offset(std::move(settings)));
}

inline void read_token_cursor(const node& from, cursor_spec& into) {
    token_settings settings;
    read_object(from, {{"next", settings.next},
                       {"param", settings.param},
                       {"size_param", settings.size_param},
                       {"size", settings.size},
                       {"first", settings.first},
                       {"replaces", settings.replaces},
                       {"until_empty", settings.until_empty},
                       {"later_path", settings.later_path},
                       {"scroll", settings.scroll}});
    if (!settings.next || !settings.param)
        from.refuse("a token cursor needs both `next` and `param`");
    note_paging(into, paging::token, settings);
    into.next = settings.next;
    into.scroll = settings.scroll;
    if (from.name() == "by_token")
        install_cursor(into, by_token(std::move(settings)));
    else
        install_cursor(into, by_durable_token(std::move(settings)));
}

inline void read_link_cursor(const node& from, cursor_spec& into) {
    link_settings settings;
    read_object(from,
                {{"next", settings.next}, {"size_param", settings.size_param}, {"size", settings.size}});
    note_paging(into, paging::link, settings);
    into.next = settings.next;
    install_cursor(into, by_link(std::move(settings)));
}

inline void read_last_key_cursor(const node& from, cursor_spec& into) {
    last_key_settings settings;
    pointer_setting last{&settings.last};
    read_object(from, {{"param", settings.param},
                       {"last", last},
                       {"size_param", settings.size_param},
                       {"size", settings.size},
                       {"inclusive", settings.inclusive}});
    if (!settings.param)
        from.refuse("by_last_key needs a `param`");
    note_paging(into, paging::last_key, settings);
    into.repeats = settings.inclusive;
    install_cursor(into, by_last_key(std::move(settings)));
}

template <>
inline void read_setting(const node& from, cursor_spec& into) {
    std::vector<std::string_view> kinds{"by_page",          "by_offset", "by_token",
                                        "by_durable_token", "by_link",   "by_last_key"};
    if (!into.reanchors)
        kinds.insert(kinds.end(), {"single_page", "reanchor"});
    const node kind = chosen(from, kinds);
    into.place = cat({into.reanchors ? "cursor.reanchor." : "cursor.", kind.name()});
    if (kind.name() == "reanchor") {
        into.reanchors = true;
        read_setting(kind, into);
    } else if (kind.name() == "single_page") {
        read_object(kind, {});
        into.install = [](walk_plan& plan) { plan.set_cursor(single_page()); };
    } else if (kind.name() == "by_link") {
        read_link_cursor(kind, into);
    } else if (kind.name() == "by_last_key") {
        read_last_key_cursor(kind, into);
    } else if (kind.name().ends_with("token")) {
        read_token_cursor(kind, into);
    } else {
        read_position_cursor(kind, into);
    }
}

template <class Policy>
policy_spec policy_spec_of(Policy made) {
    return {std::string(Policy::name), [made = std::move(made)](walk_plan& plan) { plan.set_policy(made); },
            needs_of<Policy>()};
}

template <>
inline void read_setting(const node& from, policy_spec& into) {
    const node kind =
        chosen(from, {"newest_seen", "highest_seen", "server_mark", "sync_token", "durable_cursor"});
    if (kind.name() == "newest_seen") {
        newest_seen_settings settings;
        read_object(kind, {{"margin", settings.margin}, {"from", settings.from}, {"until", settings.until}});
        into = policy_spec_of(newest_seen(settings));
    } else if (kind.name() == "highest_seen") {
        highest_seen_settings settings;
        read_object(kind, {{"margin", settings.margin}, {"from", settings.from}, {"until", settings.until}});
        into = policy_spec_of(highest_seen(settings));
    } else if (kind.name() == "server_mark") {
        server_mark_settings settings;
        read_object(kind, {{"at", settings.at},
                           {"format", settings.format},
                           {"margin", settings.margin},
                           {"from", settings.from},
                           {"until", settings.until},
                           {"param", settings.param}});
        if (!settings.at)
            kind.refuse("`at` is required");
        into = policy_spec_of(server_mark(std::move(settings)));
    } else if (kind.name() == "sync_token") {
        sync_token_settings settings;
        read_object(kind, {{"at", settings.at}, {"param", settings.param}});
        if (!settings.at)
            kind.refuse("`at` is required");
        into = policy_spec_of(sync_token(std::move(settings)));
    } else {
        read_object(kind, {});
        into = policy_spec_of(durable_cursor());
    }
}

template <>
inline void read_setting(const node& from, column_type& into) {
    into = static_cast<column_type>(
        from.one_of({"text", "integer", "real", "decimal", "boolean", "timestamp", "json"}));
}

/// `{NAME: TYPE}` for a row's member of that name, or `{NAME: {"at": POINTER, "type": TYPE}}`.
template <>
inline void read_setting(const node& from, std::vector<column>& into) {
    for (const node& each : from.members()) {
        column made{.name = each.name(), .at = "/"};
        append_pointer_name(made.at, made.name);
        pointer_setting at{&made.at};
        if (each.is_object())
            read_object(each,
                        {{"at", at}, {"type", made.type}, {"of", made.of}, {"variable", made.variable}});
        else
            read_setting(each, made.type);
        if (!made.variable.empty())
            made.at = "/" + made.variable;
        if (lowered(made.name).starts_with("pagewalk_"))
            each.refuse("names that begin with pagewalk_ are the view's own");
        if (made.name.empty() || cat({made.name, made.at}).find('\0') != std::string::npos)
            each.refuse("SQL cannot name this column");
        into.push_back(std::move(made));
    }
}

/// `{NAME: [VALUE, ...], ...}`, as every combination of the values.
inline std::vector<variable_values> read_for_each(const node& from) {
    constexpr std::size_t most = 10'000;
    std::vector<variable_values> all(1);
    for (const node& variable : from.members()) {
        require_variable_name(variable);
        std::vector<variable_values> longer;
        std::set<std::string> seen;
        for (const node& each : variable.elements()) {
            const std::string value = read_scalar(each);
            if (!seen.insert(value).second)
                each.refuse("this value is given twice");
            if (longer.size() + all.size() > most)
                from.refuse(cat({"there are more than ", most, " combinations of these values"}));
            for (const variable_values& shorter : all)
                longer.emplace_back(shorter).emplace(variable.name(), value);
        }
        if (longer.empty())
            variable.refuse("expected at least one value");
        all = std::move(longer);
    }
    return all;
}

inline void require_safe_pairing(const list_spec& list, const node& cursor, const node& policy) {
    if (list.cursor.reanchors && list.order != order::oldest_first)
        cursor.refuse("reanchor would skip rows unless the version's `order` is oldest_first");
    if (list.cursor.reanchors && (!list.where.since || list.versions.keep_missing))
        cursor.refuse("reanchor needs the endpoint's `since`, and a version in every row");
    const policy_needs& needs = list.policy.needs;
    if (needs.durable && !list.cursor.durable)
        policy.refuse("this policy saves the cursor, but a page number, offset or one-walk token means "
                      "something else in the next run. It needs by_durable_token");
    if (needs.versions != version_kind::none && list.versions.kind == version_kind::none)
        policy.refuse("this policy follows the rows' versions, but the list declares no `version`");
    if (needs.versions != version_kind::none && list.versions.kind != needs.versions)
        policy.refuse("this policy is for another kind of version. A timestamp takes newest_seen, and a "
                      "sequence takes highest_seen");
}

inline list_spec read_list(const node& from, const description_settings& given, bool is_listing = false) {
    list_spec made{.name = from.name()};
    node where;
    node cursor;
    node versions;
    node policy;
    node listing;
    node for_each;
    if (is_listing)
        read_object(from, {{"endpoint", where}, {"cursor", cursor}, {"version", versions}});
    else
        read_object(from, {{"endpoint", where},
                           {"cursor", cursor},
                           {"version", versions},
                           {"policy", policy},
                           {"listing", listing},
                           {"parent", made.parent},
                           {"columns", made.columns},
                           {"for_each", for_each}});
    if (for_each)
        made.for_each = read_for_each(for_each);
    if (listing)
        made.listing = std::make_shared<const list_spec>(read_list(listing, given, true));
    if (made.name.empty() || made.name.starts_with('#') || made.name.find('\0') != std::string::npos)
        from.refuse("a list needs a name, which does not begin with #");
    if (!where || !cursor)
        from.refuse("a list needs both `endpoint` and `cursor`");
    if (versions)
        read_version(versions, made);
    made.where = read_endpoint(where, given);
    setting("cursor", made.cursor).read(cursor);
    if (policy)
        setting("policy", made.policy).read(policy);
    require_safe_pairing(made, cursor, policy);
    return made;
}

} // namespace pagewalk::detail::describing
