#pragma once

#include "excuses.hpp"
#include "table.hpp"

#include <pagewalk/testing/dialects.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace hostile {

using pagewalk::response;
using pagewalk::detail::cat;

/// Serves a table with any mix of habits, and tells `excused` of each reply.
class server {
public:
    server(const habits& bent, const table& rows, pagewalk::testing::virtual_clock clock, choices luck)
        : excused(bent, rows),
          bent_(&bent),
          table_(&rows),
          clock_(std::move(clock)),
          luck_(std::move(luck)),
          first_length_(rows.rows.size()) {}

    excuses excused;
    std::uint64_t requests = 0;

    response operator()(const pagewalk::request& question) {
        ++requests;
        question_ = &question;
        response answer = bent_->is(replicas::cached) ? from_cache() : list();
        if (!bent_->is(dating::missing)) {
            const auto skew = bent_->is(dating::behind) ? -60min : 2min * (bent_->is(dating::ahead) ? 1 : 0);
            const std::string iso = (clock_.now() + skew).to_string(); // Every history lies in March.
            answer.headers.add("Date",
                               cat({"Tue, ", iso.substr(8, 2), " Mar 2031 ", iso.substr(11, 8), " GMT"}));
        }
        return answer;
    }

private:
    /// A cache that does not heed `no-cache`, and says how old its replies are.
    response from_cache() {
        auto& [made, answer] = cache_[cat({question_->url, table_->is_narrow ? " narrow" : ""})];
        if (answer.body.empty() || clock_.now() - made > cache_time) {
            made = clock_.now();
            return answer = list();
        }
        response copy = answer;
        copy.headers.add("Age", cat({std::chrono::ceil<std::chrono::seconds>(clock_.now() - made).count()}));
        return copy;
    }

    static response refusal(int status, std::string_view message) {
        return {.status = status, .body = cat({R"({"message":")", message, "\"}"})};
    }

    [[nodiscard]] std::optional<std::string> text(std::string_view name) const {
        return pagewalk::testing::query_value(*question_, name);
    }
    [[nodiscard]] std::uint64_t number(std::string_view name, std::uint64_t usual) const {
        const auto given = text(name);
        return given ? std::stoull(*given) : usual;
    }

    /// As JSON.
    [[nodiscard]] std::string shown(instant at) const {
        if (bent_->counts)
            return cat({at.whole_seconds().time_since_epoch().count()});
        if (bent_->is(stamping::rounded))
            at = (at + 500ms).whole_seconds();
        if (bent_->is(stamping::shown_in_minutes))
            at = std::chrono::floor<std::chrono::minutes>(at.whole_seconds());
        return cat({"\"", spelled(at), "\""});
    }

    [[nodiscard]] std::string spelled(instant at) const {
        std::string iso = at.to_string();
        if (bent_->is(filtering::text_with_space))
            return iso.replace(10, 1, " ").substr(0, 19);
        if (bent_->is(filtering::text_with_millis))
            return cat({iso.substr(0, 19), ".",
                        std::to_string(1000 + (at.attoseconds() / 1'000'000'000'000'000)).substr(1), "Z"});
        return iso;
    }

    [[nodiscard]] std::vector<entry> select() {
        const bool as_text = bent_->is(filtering::text_with_space) || bent_->is(filtering::text_with_millis);
        const auto since = text("since");
        const auto until = text("until");
        const instant low = since ? stamp_in(*bent_, *since) : instant::min();
        instant high = until ? stamp_in(*bent_, *until) : instant::max();
        if (until && bent_->is(filtering::until_in_minutes))
            high = std::chrono::floor<std::chrono::minutes>(high.whole_seconds());
        if (until && bent_->is(filtering::until_in_days))
            high = std::chrono::floor<std::chrono::days>(high.whole_seconds());
        if (bent_->is(capping::declared_span))
            high = std::min(high, low + bent_->longest_span());
        const bool lags = bent_->is(replicas::lagging) && luck_.below(3) > 0;

        std::vector<entry> all;
        for (const item& row : lags ? table_->replica() : table_->rows) {
            const instant at = table_->indexed_stamp(row);
            if (as_text && (since || until) && spelled_[at].empty())
                spelled_[at] = spelled(at);
            const bool out = as_text
                                 ? (since && spelled_[at] < *since) || (until && spelled_[at] > *until)
                                 : at < low || at > high || (at == low && bent_->is(filtering::exclusive));
            if (out || table_->forbidden(row))
                continue;
            const std::int64_t micros = (at - instant()).count();
            const std::array<std::int64_t, 4> ranks{static_cast<std::int64_t>(row.id),
                                                    static_cast<std::int64_t>(row.name), micros, -micros};
            const bool shuffles = bent_->is(ties::unstable) && bent_->takes_position();
            all.push_back({{ranks.at(static_cast<std::size_t>(bent_->sorting)),
                            shuffles ? luck_.below(1'000'000) : row.id},
                           &row});
        }
        std::sort(all.begin(), all.end(), [](const entry& a, const entry& b) { return a.key < b.key; });
        excused.note_state(lags ? table_->replica() : table_->rows);
        return all;
    }

    /// The size that the server uses; nothing if it refuses.
    [[nodiscard]] std::optional<std::uint64_t> size_for(std::uint64_t asked) const {
        const std::uint64_t limit = bent_->limit;
        const bool on_menu = asked == bent_->size || asked == limit;
        if ((bent_->is(sizing::refused) && asked > limit) || (bent_->is(sizing::menu_refused) && !on_menu))
            return std::nullopt;
        if (bent_->is(sizing::fixed) || (bent_->is(sizing::menu) && !on_menu))
            return limit;
        return bent_->is(sizing::cut) || bent_->is(sizing::cut_with_echo) ? std::min(asked, limit) : asked;
    }

    /// Where the request's token or position points.
    std::uint64_t offset_in(const std::vector<entry>& all, std::uint64_t size) {
        const auto token = text("token");
        if (!token)
            return number("offset", (number("page", 1) - 1) * size);
        if (bent_->paging == paging::page_token)
            return (std::stoull(*token) - 1) * size;
        if (bent_->paging == paging::relay_token)
            return std::stoull(pagewalk::detail::from_base64(*token).value().substr(16)) + 1;
        const std::size_t parting = token->find('_');
        const sort_key last{std::stoll(*token), bent_->paging == paging::last_key
                                                    ? UINT64_MAX
                                                    : std::stoull(token->substr(parting + 1))};
        const auto after_key = static_cast<std::uint64_t>(
            std::count_if(all.begin(), all.end(), [&](const entry& each) { return each.key <= last; }));
        if (bent_->paging != paging::sealed_offset)
            return after_key;
        const std::uint64_t offset = std::stoull(token->substr(token->rfind('_') + 1)) - seal;
        excused.note_slide(all, bent_->is(ties::unstable) ? 0 : after_key, offset);
        return offset;
    }

    response list() {
        const std::uint64_t asked = number("size", bent_->size);
        const auto used = size_for(asked);
        if (!used)
            return refusal(400, cat({"size may be ", bent_->limit}));
        const std::uint64_t size = *used;
        const std::vector<entry> all = select();
        std::uint64_t length = all.size();

        std::uint64_t offset = offset_in(all, size);
        const bool is_aligned = !bent_->takes_position() || offset % size == 0;
        if (!is_aligned && bent_->is(sizing::refuses_offset))
            return refusal(400, "offset must be a multiple of size");
        offset -= !is_aligned && bent_->is(sizing::rounds_offset) ? offset % size : 0;
        if ((bent_->is(capping::refused) || bent_->is(capping::declared_refusal)) &&
            offset + size > bent_->cap) {
            excused.note_refusal_at_cap(all, offset, size);
            return refusal(400, "too far");
        }
        if (bent_->is(capping::silent) || bent_->is(capping::size_bounds_all))
            length = std::min(length, bent_->is(capping::silent) ? bent_->cap : asked);
        if (bent_->is(capping::declared_cut))
            length = std::min(length, bent_->cap);
        if (offset > 0 && offset >= length && bent_->takes_position()) {
            if (bent_->is(past_end::last_page) || bent_->is(past_end::first_page))
                offset = bent_->is(past_end::last_page) && length > 0 ? (length - 1) / size * size : 0;
            else if (!bent_->is(past_end::empty))
                return refusal(std::array{400, 404, 416}.at(bent_->quirks[2] - 1), "no such page");
        }
        offset = std::min(offset, length);
        return page(all, {.begin = offset,
                          .end = std::min(offset + size, length),
                          .length = length,
                          .asked = asked,
                          .size = size,
                          .bounds = cat({text("since").value_or(""), " ", text("until").value_or("")})});
    }

    response page(const std::vector<entry>& all, window cut) {
        std::string rows;
        for (std::uint64_t i = cut.begin; i < cut.end; ++i) {
            const item& row = *all[i].row;
            if (table_->hidden(row))
                continue;
            const bool differs =
                bent_->is(content::all_differ) || (bent_->is(content::later_differ) && row.id > bent_->size);
            if (row.json.empty())
                row.json = cat({R"({"id":)", row.id, R"(,"rev":)", row.revision, R"(,"v":)", shown(row.stamp),
                                R"(,"url":)"});
            rows.append(cut.given++ > 0 ? "," : "")
                .append(row.json)
                .append(differs ? cat({requests, "}"}) : "0}");
        }
        const bool more = cut.end < cut.length;
        const auto total = total_for(all, cut.begin, cut.given);
        cut.total = total.value_or(first_total_);
        first_total_ = cut.total;
        excused.note_reply(all, cut);
        return {.body = cat({R"({"rows":[)", rows, R"(],"more":)", more ? "true" : "false", R"(,"total":)",
                             total ? cat({*total}) : "null", R"(,"pages":)",
                             (all.size() + cut.size - 1) / cut.size, R"(,"size":)", cut.size,
                             bent_->is(capping::next_mistyped) ? R"(,"nextPage":)" : R"(,"next":)",
                             more ? cat({"\"", next_after(all[cut.end - 1], cut), "\""}) : "null", "}"})};
    }

    [[nodiscard]] std::string next_after(const entry& last, const window& cut) const {
        std::string link = "?";
        for (const char* name : {"since", "until"}) {
            if (const auto value = text(name))
                link += cat({name, "=", pagewalk::detail::percent_encoded(*value), "&"});
        }
        std::string key = cat({std::get<0>(last.key), "_", std::get<1>(last.key)});
        const std::uint64_t next_page = (cut.end / cut.size) + 1;
        switch (bent_->paging) {
        case paging::link: return cat({link, "size=", cut.asked, "&token=", key});
        case paging::page_link: return cat({link, "page=", next_page, "&size=", cut.asked});
        case paging::bare_link: return cat({link, "page=", next_page});
        case paging::offset_link: return cat({link, "offset=", cut.end, "&size=", cut.asked});
        case paging::page_token: return cat({next_page});
        case paging::relay_token: return pagewalk::detail::base64(cat({"arrayconnection:", cut.end - 1}));
        case paging::sealed_offset: return cat({key, "_", cut.end + seal});
        default: return key;
        }
    }

    [[nodiscard]] std::optional<std::uint64_t> total_for(const std::vector<entry>& all, std::uint64_t begin,
                                                         std::uint64_t given) {
        const std::uint64_t length = all.size();
        switch (static_cast<signal>(bent_->quirks[1])) {
        case signal::visible_total:
            return std::count_if(all.begin(), all.end(),
                                 [this](const entry& each) { return !table_->hidden(*each.row); });
        case signal::first_total: return begin == 0 ? std::optional(length) : std::nullopt;
        case signal::stale_total: return text("since") || text("until") ? length : first_length_;
        case signal::capped_total: return std::min(length, bent_->cap);
        case signal::estimated_total: return length - (length / 4) + luck_.below((length / 2) + 1);
        case signal::page_length: return given;
        default: return length;
        }
    }

    static constexpr std::uint64_t seal = 700'000'000;

    const habits* bent_;
    const table* table_;
    pagewalk::testing::virtual_clock clock_;
    choices luck_;
    std::uint64_t first_length_;
    std::uint64_t first_total_ = 0;
    std::map<std::string, std::pair<instant, response>> cache_;
    std::map<instant, std::string> spelled_;
    const pagewalk::request* question_ = nullptr;
};

} // namespace hostile
