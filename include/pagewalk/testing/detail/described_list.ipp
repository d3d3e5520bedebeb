// Defines what described_list.hpp declares.

#include <pagewalk/json/detail/write_value.hpp>
#include <pagewalk/testing/dialects.hpp>

#include <algorithm>
#include <vector>

namespace pagewalk::detail {

inline void put_field(response& into, const field& where, std::string_view json) {
    if (!where)
        return;
    const std::string& place = where.places().front();
    if (!is_header(place))
        into.body = with_value(into.body, place, json);
    else if (json != "null")
        into.headers.set(place, scalar_text(json));
}

/// `document` with an array of `rows` at `pointer`. Under a `*`, each row has a group of its own.
inline std::string with_rows(std::string_view document, std::string_view pointer,
                             std::vector<std::string> rows) {
    const std::size_t star = cat({pointer, "/"}).find("/*/");
    if (star != std::string::npos) {
        for (std::string& each : rows)
            each = with_rows({}, pointer.substr(star + 2), {each});
    }
    return with_value(document, pointer.substr(0, star), container_json("[]", std::move(rows), false));
}

inline std::string token_json(const param& carrier, std::string_view token) {
    return param_access::is_members(carrier)
               ? with_member("{}", json_string(token_member), json_string(token))
               : json_string(token);
}

response described_list::answer(const request& question, const server_state& server) const {
    const request_reader reader(style_, question);
    if (const auto item = reader.item()) {
        const testing::record* row = server.rows.find(row_shape::id_in(*item).value_or(UINT64_MAX));
        return row != nullptr ? response{.body = with_value({}, style_.where.item.row, json(*row))}
                              : error_reply(404, "NOT_FOUND", "no such row");
    }
    const page_query asked(style_, shape_, reader, server);
    if (asked.passes_span())
        return error_reply(400, "RANGE_TOO_LONG", "the range of time is too long");
    response made;
    write_next(made, asked, question.url);
    write_signals(made, asked);
    if (style_.mark) {
        const instant safe = server.now - server.slowest_commit - server.rows.tick() - shape_.grain();
        const time_format& format = style_.mark->format;
        put_field(made, style_.mark->at,
                  json_string(format.pattern.empty() ? spell(safe, format.unit)
                                                     : spell_pattern(safe, format.pattern, format.zone)));
    }
    write_rows(made, asked);
    return made;
}

void described_list::write_next(response& into, const page_query& asked, const std::string& url) const {
    const bool has_next = asked.remaining > 0 || style_.token_always;
    if (style_.by == paging::token)
        put_field(into, style_.next, has_next ? token_json(style_.position, asked.next_token()) : "null");
    if (style_.by == paging::link) {
        const std::string link = with_query(url, style_.position.name(), asked.next_token());
        put_field(into, style_.next, has_next ? json_string(link) : "null");
        if (!style_.next && has_next)
            into.headers.add("Link", cat({"<", link, ">; rel=\"next\""}));
    }
    // Only a token can carry the moment at which the walk began to its last page.
    const bool is_chain = style_.by == paging::token || style_.by == paging::link;
    if (style_.sync && (!is_chain || asked.remaining == 0)) {
        const std::string first = with_query(url, "simulated_token", std::nullopt);
        put_field(into, style_.sync->at,
                  style_.sync->param ? token_json(style_.sync->param, asked.sync_token())
                                     : json_string(with_query(first, "simulated_sync", asked.sync_token())));
    }
}

void described_list::write_signals(response& into, const page_query& asked) const {
    const endpoint& where = style_.where;
    const bool more = asked.remaining > 0;
    put_field(into, where.more, more ? "true" : "false");
    put_field(into, where.remaining, cat({asked.remaining}));
    put_field(into, where.pages, cat({(asked.total / asked.size) + (asked.total % asked.size > 0 ? 1 : 0)}));
    put_field(into, style_.size_echo, cat({asked.size}));
    if (where.total && equal_ignoring_case(where.total.places().front(), "Content-Range")) {
        const std::string range = cat({asked.offset, "-", asked.offset + asked.page.size() - 1});
        into.headers.set("Content-Range",
                         cat({"items ", asked.page.empty() ? "*" : range, "/", asked.total}));
    } else {
        put_field(into, where.total, cat({asked.total}));
    }
    if (where.last.equals.empty())
        put_field(into, where.last.at, more ? "false" : "true");
    else if (!more)
        put_field(into, where.last.at, json_string(where.last.equals));
}

void described_list::write_rows(response& into, const page_query& asked) const {
    const endpoint& where = style_.where;
    std::vector<std::string> rows;
    std::vector<std::string> tombstones;
    for (const listed_record& each : asked.page) {
        const std::string row = each.removed ? shape_.tombstone(*each.row) : json(*each.row);
        if (each.removed && !where.removed_rows.empty())
            tombstones.push_back(row);
        else
            rows.push_back(with_value({}, where.each, row));
    }
    if (where.json_lines) {
        into.body.clear();
        for (const std::string& row : rows)
            into.body += row + '\n';
        return;
    }
    for (const std::string& pointer : where.more_rows)
        into.body = with_rows(into.body, pointer, {});
    if (!where.removed_rows.empty())
        into.body = with_rows(into.body, where.removed_rows, std::move(tombstones));
    into.body = with_rows(into.body, where.rows, std::move(rows));
}

} // namespace pagewalk::detail
