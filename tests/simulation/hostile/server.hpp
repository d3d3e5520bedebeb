#pragma once

#include "table.hpp"

#include <pagewalk/testing/dialects.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace hostile {

using pagewalk::response;
using pagewalk::detail::cat;

/// Serves a table with any mix of habits. Where a reply lies so that no walk can tell, it says so in
/// `undetectable`: each such case is an assumption in docs/guarantees.md.
class server {
public:
    server(const habits& bent, const table& rows, pagewalk::testing::virtual_clock clock)
        : bent_(&bent), table_(&rows), clock_(std::move(clock)), first_length_(rows.rows.size()) {}

    std::string_view undetectable;
    std::uint64_t requests = 0;

    response operator()(const pagewalk::request& question) {
        ++requests;
        question_ = &question;
        response answer = list();
        if (refused_at_cap_ && seemed_last_)
            undetectable = "a refusal at a cap agrees with a short page or a wrong total";
        if (!bent_->is(dating::missing)) {
            const auto skew = bent_->is(dating::behind) ? -60min : 2min * (bent_->is(dating::ahead) ? 1 : 0);
            const std::string iso = (clock_.now() + skew).to_string(); // Every history lies in March.
            answer.headers.add("Date",
                               cat({"Tue, ", iso.substr(8, 2), " Mar 2031 ", iso.substr(11, 8), " GMT"}));
        }
        return answer;
    }

private:
    using sort_key = std::tuple<std::int64_t, std::uint64_t>;
    struct entry {
        sort_key key;
        const item* row;
    };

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

    [[nodiscard]] std::string shown(instant at) const {
        if (bent_->is(stamping::rounded))
            at = (at + 500ms).whole_seconds();
        if (bent_->is(stamping::shown_in_minutes))
            at = std::chrono::floor<std::chrono::minutes>(at.whole_seconds());
        return spelled(at);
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

    [[nodiscard]] std::vector<entry> select() const {
        const bool as_text = bent_->is(filtering::text_with_space) || bent_->is(filtering::text_with_millis);
        const auto since = text("since");
        const auto until = text("until");
        const auto parsed = [](const std::optional<std::string>& bound, instant usual) {
            return bound ? pagewalk::parse_instant(*bound, {.zone = 0min}) : usual;
        };
        const instant low = parsed(since, instant::min());
        instant high = parsed(until, instant::max());
        if (until && bent_->is(filtering::until_in_minutes))
            high = std::chrono::floor<std::chrono::minutes>(high.whole_seconds());
        if (until && bent_->is(filtering::until_in_days))
            high = std::chrono::floor<std::chrono::days>(high.whole_seconds());
        if (bent_->is(capping::declared_span))
            high = std::min(high, low + bent_->longest_span());
        const bool lags = bent_->is(replicas::lagging) && clock_.below(3) > 0;

        std::vector<entry> all;
        for (const item& row : lags ? table_->replica() : table_->rows) {
            const instant at = table_->indexed_stamp(row);
            const bool out = as_text
                                 ? (since && spelled(at) < *since) || (until && spelled(at) > *until)
                                 : at < low || at > high || (at == low && bent_->is(filtering::exclusive));
            if (out)
                continue;
            const std::int64_t micros = (at - instant()).count();
            const std::array<std::int64_t, 4> ranks{static_cast<std::int64_t>(row.id),
                                                    static_cast<std::int64_t>(row.name), micros, -micros};
            const bool shuffles = bent_->is(ties::unstable) && bent_->by_position();
            all.push_back({{ranks.at(static_cast<std::size_t>(bent_->sorting)),
                            shuffles ? clock_.below(1'000'000) : row.id},
                           &row});
        }
        std::sort(all.begin(), all.end(), [](const entry& a, const entry& b) { return a.key < b.key; });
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

    response list() {
        const std::uint64_t asked = number("size", bent_->size);
        const auto used = size_for(asked);
        if (!used)
            return refusal(400, cat({"size may be ", bent_->limit}));
        const std::uint64_t size = *used;
        const std::vector<entry> all = select();
        std::uint64_t length = all.size();

        std::uint64_t offset = number("offset", (number("page", 1) - 1) * size);
        if (offset % size != 0 && bent_->is(sizing::refuses_offset))
            return refusal(400, "offset must be a multiple of size");
        offset -= bent_->is(sizing::rounds_offset) ? offset % size : 0;
        if (const auto token = text("token")) {
            const sort_key last{std::stoll(*token), bent_->paging == paging::last_key
                                                        ? UINT64_MAX
                                                        : std::stoull(token->substr(token->find('_') + 1))};
            offset = static_cast<std::uint64_t>(
                std::count_if(all.begin(), all.end(), [&](const entry& each) { return each.key <= last; }));
        }
        if ((bent_->is(capping::refused) || bent_->is(capping::declared_refusal)) &&
            offset + size > bent_->cap) {
            refused_at_cap_ = refused_at_cap_ ||
                              (bent_->is(capping::refused) && offset < length && !bent_->is(signal::flag));
            return refusal(400, "too far");
        }
        if (bent_->is(capping::silent) || bent_->is(capping::size_bounds_all))
            length = std::min(length, bent_->is(capping::silent) ? bent_->cap : asked);
        if (bent_->is(capping::declared_cut))
            length = std::min(length, bent_->cap);
        if (offset > 0 && offset >= length && bent_->by_position()) {
            if (bent_->is(past_end::last_page) || bent_->is(past_end::first_page))
                offset = bent_->is(past_end::last_page) && length > 0 ? (length - 1) / size * size : 0;
            else if (!bent_->is(past_end::empty))
                return refusal(std::array{400, 404, 416}.at(bent_->quirks[2] - 1), "no such page");
        }
        offset = std::min(offset, length);
        return page(all, offset, std::min(offset + size, length), length, size);
    }

    response page(const std::vector<entry>& all, std::uint64_t begin, std::uint64_t end, std::uint64_t length,
                  std::uint64_t size) {
        std::string rows;
        std::uint64_t given = 0;
        std::uint64_t misplaced = 0;
        for (std::uint64_t i = begin; i < end; ++i) {
            const item& row = *all[i].row;
            if (table_->hidden(row))
                continue;
            misplaced += table_->indexed_stamp(row) != row.stamp ? 1U : 0U;
            const bool differs =
                bent_->is(content::all_differ) || (bent_->is(content::later_differ) && row.id > bent_->size);
            rows += cat({given++ > 0 ? "," : "", R"({"id":)", row.id, R"(,"rev":)", row.revision, R"(,"v":")",
                         shown(row.stamp), R"(","url":)", differs ? requests : 0, "}"});
        }
        const bool more = end < length;
        if (more && given > 0 && misplaced == given && bent_->by_position())
            undetectable = "a stale index has every row of a page in its old place";
        std::string next = "null";
        if (more) {
            const auto& [rank, id] = all[end - 1].key;
            next =
                cat({"\"", bent_->paging == paging::link ? link_without_token() : "", rank, "_", id, "\""});
        }
        const auto total = total_for(all, begin, given);
        judge(all, begin, end, length, size, given, total);
        return {.body =
                    cat({R"({"rows":[)", rows, R"(],"more":)", more ? "true" : "false", R"(,"total":)",
                         total ? cat({*total}) : "null", R"(,"pages":)", (all.size() + size - 1) / size,
                         R"(,"size":)", size,
                         bent_->is(capping::next_mistyped) ? R"(,"nextPage":)" : R"(,"next":)", next, "}"})};
    }

    [[nodiscard]] std::string link_without_token() const {
        std::string link = "?";
        for (const char* name : {"size", "since", "until"}) {
            if (const auto value = text(name))
                link += cat({name, "=", pagewalk::detail::percent_encoded(*value), "&"});
        }
        return link + "token=";
    }

    [[nodiscard]] std::optional<std::uint64_t> total_for(const std::vector<entry>& all, std::uint64_t begin,
                                                         std::uint64_t given) const {
        const std::uint64_t length = all.size();
        switch (static_cast<signal>(bent_->quirks[1])) {
        case signal::visible_total:
            return std::count_if(all.begin(), all.end(),
                                 [this](const entry& each) { return !table_->hidden(*each.row); });
        case signal::first_total: return begin == 0 ? std::optional(length) : std::nullopt;
        case signal::stale_total: return text("since") || text("until") ? length : first_length_;
        case signal::capped_total: return std::min(length, bent_->cap);
        case signal::estimated_total: return length - (length / 4) + clock_.below((length / 2) + 1);
        case signal::page_length: return given;
        default: return length;
        }
    }

    void judge(const std::vector<entry>& all, std::uint64_t begin, std::uint64_t end, std::uint64_t length,
               std::uint64_t size, std::uint64_t given, std::optional<std::uint64_t> total) {
        const bool more = end < length;
        const bool follows_tokens =
            !bent_->by_position() && bent_->paging != paging::last_key && !bent_->is(capping::next_mistyped);
        const bool signs_are_all = !bent_->is(signal::flag) && !follows_tokens;
        const bool exact_total = bent_->is(signal::total);
        const bool has_total =
            !bent_->is(signal::none) && !bent_->is(signal::flag) && !bent_->is(signal::pages);
        const bool round = pagewalk::detail::looks_like_page_size(given);
        const std::uint64_t asked = number("size", bent_->size);
        const bool seems_short = given < size || (begin == 0 && given < asked && !round);
        const bool beside_cap = begin + (2 * std::max(size, asked)) > bent_->cap;
        seemed_last_ =
            seemed_last_ || (beside_cap && (given < std::max(size, asked) ||
                                            (has_total && total.value_or(first_length_) <= begin + given)));
        if (more && signs_are_all && has_total && seems_short &&
            (total.value_or(first_length_) == begin + given ||
             (!bent_->by_position() && total <= begin + given)))
            undetectable = "a short page and a wrong total agree";
        if (more && signs_are_all && given * 2 <= size &&
            (!exact_total || (given == 0 && !bent_->by_position())))
            undetectable = "half a page is filtered out, and no flag or total says more";
        if (length < all.size() && bent_->is(capping::declared_cut) && bent_->is(hiding::whole_page))
            undetectable = "half of the rows under a declared cap are filtered out";
        if (length < all.size() && bent_->is(capping::silent) &&
            (!exact_total || all.size() <= length + (3 * bent_->size) + (2 * table_->writes)))
            undetectable = "a cap in silence, and no total that is well above it";
        const std::uint64_t pages = (length + size - 1) / size;
        if (length < all.size() && bent_->is(capping::silent) && follows_tokens &&
            all.size() > (pages - 1) * asked && all.size() <= pages * asked)
            undetectable = "a cap in silence, and short pages that just explain the total";
        if (bent_->is(capping::next_mistyped) && more && !bent_->is(signal::flag) && given != asked &&
            (!round || size != given))
            undetectable = "`next` is mistyped, and the page is neither full nor round";
        if (bent_->is(capping::size_bounds_all) && length < all.size() &&
            (bent_->is(signal::flag) || !bent_->is(hiding::none) || !bent_->is(sizing::any) ||
             (has_total && !exact_total)))
            undetectable = "the size bounds the result, and a flag, a total or a short page confirms the end";
    }

    const habits* bent_;
    const table* table_;
    pagewalk::testing::virtual_clock clock_;
    std::uint64_t first_length_;
    bool refused_at_cap_ = false;
    bool seemed_last_ = false; // A page just under the cap has been short, or has met the total.
    const pagewalk::request* question_ = nullptr;
};

} // namespace hostile
