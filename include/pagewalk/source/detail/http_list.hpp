#pragma once

#include <pagewalk/http/any_transport.hpp>
#include <pagewalk/http/detail/secrets.hpp>
#include <pagewalk/http/settings.hpp>
#include <pagewalk/json/detail/page_parser.hpp>
#include <pagewalk/source/detail/bound_writer.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>
#include <pagewalk/source/endpoint.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk::detail {

struct connection {
    any_transport send;
    api_settings api;
};

/// A request for `path` that carries the API's limits.
PAGEWALK_NOINLINE inline request request_for(const api_settings& api, std::string_view path,
                                             const cancellation& cancel) {
    const limits& most = api.traffic.limits;
    return {.url = join_url(api.base_url, path),
            .timeout = most.timeout,
            .max_body_bytes = most.body_bytes,
            .max_header_bytes = most.header_bytes,
            .cancel = cancel};
}

inline std::string spelled(const name_value& parameter) {
    return cat({percent_encoded(parameter.name, "$"), "=", percent_encoded(parameter.value)});
}

inline void append_query(std::string& url, const std::vector<name_value>& query) {
    for (const name_value& each : query)
        url += cat({url.find('?') == std::string::npos ? "?" : "&", spelled(each)});
}

inline row_layout layout_for(const api_settings& api) {
    return {.max_depth = api.traffic.limits.depth, .max_key = api.traffic.limits.key_bytes};
}

/// One endpoint of one API: what to ask at a position, and what its replies say of the list.
class http_list {
public:
    PAGEWALK_NOINLINE http_list(std::shared_ptr<const connection> via, endpoint&& where,
                                version_layout&& versions)
        : via_(std::move(via)), where_(std::move(where)), layout_(layout_for(via_->api)) {
        layout_.rows = where_.rows;
        layout_.each = where_.each;
        layout_.key = where_.key;
        layout_.version = std::move(versions);
        layout_.removed = where_.removed;
        layout_.partial = where_.partial;
        layout_.json_lines = where_.json_lines;
        layout_.decoder = where_.decoder;
        layout_.more_rows = where_.more_rows;
        layout_.removed_rows = where_.removed_rows;
        layout_.rows_optional = where_.rows_optional;
        refuse_mistakes();
    }

    [[nodiscard]] const connection& via() const { return *via_; }
    [[nodiscard]] const endpoint& where() const { return where_; }
    [[nodiscard]] const row_layout& layout() const { return layout_; }

    [[nodiscard]] PAGEWALK_NOINLINE walk_plan plan(const source_traits& traits) const {
        const stream_id named = stream();
        const std::string& pattern =
            where_.bounds.pattern.empty() ? layout_.version.format.pattern : where_.bounds.pattern;
        return {.stream = named,
                .traits = traits,
                // `If-Modified-Since` may bring the whole list, so then old rows are dropped here.
                .filters_since =
                    where_.since && !equal_ignoring_case(where_.since.name(), "If-Modified-Since"),
                .filters_until = static_cast<bool>(where_.until),
                .since_slack = bounds().slack(),
                .stable_order = where_.stable_order,
                .never_deletes = where_.never_deletes,
                .trust = where_.trust,
                .partial = where_.partial,
                .times = layout_.version.format,
                .version_text =
                    [at = layout_.version.at](std::string_view row) {
                        for (const std::string& place : at.places()) {
                            if (const std::string_view value = find_value(row, place);
                                !value.empty() && value != "null")
                                return value.starts_with('"') ? decoded_name(value) : std::string(value);
                        }
                        return std::string();
                    },
                .versions_may_lack = layout_.version.keep_missing,
                .cap = where_.cap,
                .local_time =
                    layout_.version.format.zone &&
                    (where_.bounds.spell || (!pattern.empty() && pattern.find("%z") == std::string::npos)),
                .earliest = where_.bounds.earliest,
                // A row that has left a filtered list is still there by its id.
                .fetches_by_id = where_.item.absent_is_deleted && named.filter.empty(),
                .keyless = where_.key.parts().empty(),
                .dated = !where_.today.empty(),
                .backdated = std::any_of(where_.today.begin(), where_.today.end(),
                                         [](const date_param& each) { return each.days < 0; })};
    }

    /// The request, before the cursor and the policy have their say. The walk `began` then.
    [[nodiscard]] PAGEWALK_NOINLINE request ask(const position& at, const cancellation& cancel,
                                                instant began) const {
        request made = request_for(via_->api, where_.path, cancel);
        append_query(made.url, where_.query);
        ask_for_format(made);
        made.body = where_.body;
        for (const date_param& each : where_.today) {
            const auto day = std::chrono::floor<std::chrono::days>((began + each.zone).to_sys_time()) +
                             std::chrono::days(each.days);
            each.param.write(made, spell_pattern(instant(day - each.zone), each.pattern, each.zone));
        }
        bounds().write(at, made);
        return made;
    }

    /// Call it once they have had their say.
    void choose_method(request& made) const {
        if (!where_.method.empty())
            made.method = where_.method;
        else if (made.method == "GET" && !made.body.empty())
            made.method = "POST";
    }

    /// Gives a request the endpoint's headers, and what the format of its reply needs.
    void ask_for_format(request& made) const {
        made.headers = where_.headers;
        made.open_ended = is_open_ended(layout_);
        const std::string& accept = layout_.decoder.format().accept;
        if (!accept.empty() && !made.headers.find("Accept") && !via_->api.headers.find("Accept"))
            made.headers.add("Accept", accept);
    }

    /// The end signals.
    PAGEWALK_NOINLINE void read(const reply& answer, bool first, page_facts& facts) const {
        facts.notes.grouped = is_grouped(layout_);
        if (answer.status() == 304)
            facts.more = false;
        if (answer.status() == 204 || answer.status() == 304)
            return;
        facts.more = answer.flag(where_.more);
        facts.total = total_in(answer);
        facts.pages = answer.count(where_.pages);
        facts.remaining = answer.count(where_.remaining);
        const auto last = answer.json(where_.last.at);
        if (!where_.signals_optional) {
            if (where_.more && !facts.more)
                fail_missing(where_.more, "the flag that says whether more rows follow");
            if (where_.last.at && where_.last.equals.empty() && !last)
                fail_missing(where_.last.at, "the flag that marks the last page");
            if (where_.remaining && !facts.remaining)
                fail_missing(where_.remaining, "the count of remaining rows");
            if (first && (where_.total || where_.pages) && !facts.total && !facts.pages &&
                range_total(answer) != "*")
                fail_missing(where_.total ? where_.total : where_.pages, "the list's total");
        }
        // Nothing but a plain true may end a list, so a time or an object is refused here.
        if (last && !facts.more)
            facts.more = where_.last.equals.empty() ? answer.flag(where_.last.at) == false
                                                    : read_marker(where_.last, *last) == false;
    }

private:
    [[nodiscard]] bound_writer bounds() const { return {where_, layout_.version.format}; }

    /// If the total stands in `Content-Range`, what follows its slash: `*` says that it is not known.
    [[nodiscard]] std::optional<std::string> range_total(const reply& answer) const {
        if (!where_.total || !equal_ignoring_case(where_.total.places().front(), "Content-Range"))
            return std::nullopt;
        const std::string range = answer.headers().find("Content-Range").value_or("");
        return std::string(trimmed(std::string_view(range).substr(range.rfind('/') + 1)));
    }

    [[nodiscard]] std::optional<std::uint64_t> total_in(const reply& answer) const {
        const auto in_range = range_total(answer);
        return in_range ? to_integer<std::uint64_t>(*in_range) : answer.count(where_.total);
    }

    /// Refuses a description that cannot work now, and not at the first page.
    void refuse_mistakes() const {
        if (!origin_of(where_.path).empty() || where_.path.find('#') != std::string::npos)
            fail(error_kind::bad_setting,
                 {"the endpoint's `path` lies below the base URL, so it has no host and no `#`"});
        if (param_access::overwrites(where_.until, where_.since))
            fail(error_kind::bad_setting,
                 {"`since` and `until` name one parameter, so the upper bound would replace the lower; "
                  "give both a `spelled` with a joiner"});
        if (where_.bounds.resolution < duration::zero())
            fail(error_kind::bad_setting, {"`bounds.resolution` is negative"});
        if (!where_.bounds.pattern.empty())
            require_pattern(where_.bounds.pattern);
        for (const std::string* pointer :
             {&where_.rows, &where_.each, &where_.item.row, &where_.removed_rows})
            require_pointer(*pointer);
        for (const std::string& pointer : where_.more_rows)
            require_pointer(pointer);
        if (is_scattered(layout_) && where_.json_lines)
            fail(error_kind::bad_setting, {"JSON Lines has no arrays of rows"});
        if (!where_.removed_rows.empty() && where_.key.parts().empty())
            fail(error_kind::bad_setting, {"`removed_rows` needs a `key`"});
        if (where_.method.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") != std::string::npos)
            fail(error_kind::bad_setting, {"the `method` is a word in capitals, such as GET or POST"});
        if (where_.form && !where_.body.empty() && !trimmed(where_.body).starts_with('{'))
            fail(error_kind::bad_setting, {"a `form` is made of a `body` that is a JSON object"});
        for (const date_param& each : where_.today) {
            require_pattern(each.pattern);
            if (!each.param || each.days < -100'000 || each.days > 100'000)
                fail(error_kind::bad_setting, {"`today` needs a `param`, and at most 100000 `days`"});
        }
        page_parser parser(layout_, false);
        if (where_.body.empty())
            return;
        page_bytes body;
        body.body = where_.body;
        try {
            parser.check(body);
        } catch (const error& problem) {
            fail(error_kind::bad_setting, {"the endpoint's `body`: ", problem.what()});
        }
    }

    /// Stored in checkpoints and databases, so it must stay the same for the same endpoint.
    [[nodiscard]] stream_id stream() const {
        const api_settings& api = via_->api;
        std::string_view query = where_.path;
        std::string_view resource = take_until(query, '?');
        resource.remove_prefix(resource.starts_with('/') ? 1 : 0);
        std::string filter(query);
        for (const name_value& each : where_.query)
            filter += cat({filter.empty() ? "" : "&", spelled(each)});
        std::string lines;
        for (const name_value& each : where_.headers)
            lines += cat({lowered(each.name), ":", each.value, "\n"});
        if (!lines.empty())
            filter += cat({filter.empty() ? "" : "&", "headers=", to_hex(hash_bytes(lines))});
        if (!where_.body.empty())
            filter += cat({filter.empty() ? "" : "&", "body=", to_hex(hash_bytes(where_.body))});
        return {api.name, api.scope, std::string(resource), where_.filter.value_or(filter)};
    }

    std::shared_ptr<const connection> via_;
    endpoint where_;
    row_layout layout_;
};

} // namespace pagewalk::detail
