#pragma once

#include "table.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace hostile {

using sort_key = std::tuple<std::int64_t, std::uint64_t>;

struct entry {
    sort_key key;
    const item* row;
};

/// How a reply was cut from its list.
struct window {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t length = 0; ///< Of the list, as far as the server goes.
    std::uint64_t asked = 0;
    std::uint64_t size = 0;
    std::uint64_t given = 0; ///< Rows that were not filtered out.
    std::uint64_t total = 0; ///< As the server states it.
    std::string bounds{};
};

/// The single rows that a server has hidden behind replies which an honest one could have given. It knows
/// only what the server did, and nothing of the walk. Each reason is a line of docs/guarantees.md.
class excuses {
public:
    excuses(const habits& bent, const table& rows) : bent_(&bent), table_(&rows) {}

    /// Empty if the row is owed.
    [[nodiscard]] std::string_view of(std::uint64_t id) const {
        const auto found = rows_.find(id);
        if (found != rows_.end())
            return found->second;
        for (const auto& [bounds, query] : places_) {
            const auto place = query.rows.find(id);
            const auto edge =
                place == query.rows.end() ? query.edges.end() : query.edges.upper_bound(place->second.first);
            if (went_back_ && edge != query.edges.end() && *edge <= place->second.second)
                return "it slid to and fro between replicas that disagree";
        }
        return "";
    }

    void note_state(const std::vector<item>& served) {
        went_back_ = went_back_ || (&served != &table_->rows && served_latest_);
        served_latest_ = served_latest_ || (&served == &table_->rows && table_->writes > 0);
    }

    void note_slide(const std::vector<entry>& all, std::uint64_t first_unread, std::uint64_t offset) {
        add(all, first_unread, offset, "it slid behind an offset that an opaque token hides");
    }

    void note_refusal_at_cap(const std::vector<entry>& all, std::uint64_t offset, std::uint64_t size) {
        if (bent_->is(capping::refused) && !says_more() && seemed_last_)
            add(all, offset - std::min(offset, size), all.size(),
                "a refusal at a cap agrees with a short page or a wrong total");
    }

    void note_reply(const std::vector<entry>& all, const window& cut) {
        const bool more = cut.end < cut.length;
        const auto after = [&](std::string_view why) { add(all, cut.end, all.size(), why); };
        const bool is_short = cut.given < std::max(cut.size, cut.asked);
        const bool meets_total = has_total() && (cut.total == cut.begin + cut.given ||
                                                 (bent_->paging == paging::last_key && cut.total <= cut.end));
        seemed_last_ = seemed_last_ || (cut.begin + (2 * std::max(cut.size, cut.asked)) > bent_->cap &&
                                        (is_short || meets_total));
        if (more && !says_more() && is_short && meets_total)
            after("a short page and a wrong total agree");
        if (more && !says_more() && cut.given * 2 <= cut.size &&
            (!bent_->is(signal::total) || bent_->paging == paging::last_key))
            after("half a page is filtered out, and no flag or total says more");
        if (bent_->is(capping::declared_cut) && is_short && meets_total && cut.total < cut.length)
            add(all, cut.length, all.size(), "a short page and a wrong total agree");
        if (cut.length < all.size())
            note_cut(all, cut);
        if (more && bent_->is(capping::next_mistyped) && !bent_->is(signal::flag) &&
            !could_be_shown(all, cut) && (cut.given != cut.asked || !bent_->is(sizing::any)))
            after("`next` is mistyped, and the page is not full");
        if (bent_->takes_position() && bent_->is(ties::unstable))
            note_ties(all, cut);
        if (more && cut.given > 0 && ends_on_stale_rows(all, cut))
            after("a stale index has the last two rows of a page in their old places");
        if (bent_->is(replicas::lagging) && bent_->takes_position())
            note_places(all, cut);
    }

private:
    /// Where the pages of one query were cut, and between which places each row has moved.
    struct places {
        std::set<std::uint64_t> edges;
        std::map<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>> rows;
    };

    void add(const std::vector<entry>& all, std::uint64_t begin, std::uint64_t end, std::string_view why) {
        for (std::uint64_t i = begin; i < std::min<std::uint64_t>(end, all.size()); ++i)
            rows_.emplace(all[i].row->id, why);
    }

    void note_places(const std::vector<entry>& all, const window& cut) {
        places& query = places_[cut.bounds];
        query.edges.insert({cut.begin, cut.end});
        for (std::uint64_t i = 0; i < all.size(); ++i) {
            auto& [lowest, highest] = query.rows.try_emplace(all[i].row->id, i, i).first->second;
            lowest = std::min(lowest, i);
            highest = std::max(highest, i);
        }
    }

    [[nodiscard]] bool has_total() const {
        return !bent_->is(signal::none) && !bent_->is(signal::flag) && !bent_->is(signal::pages);
    }
    [[nodiscard]] bool says_more() const {
        return bent_->is(signal::flag) || (!bent_->by_position() && bent_->paging != paging::last_key &&
                                           !bent_->is(capping::next_mistyped));
    }

    /// Whether an exact total counts rows that no filtered page leaves room for.
    [[nodiscard]] bool could_be_shown(const std::vector<entry>& all, const window& cut) const {
        const std::uint64_t pages = (std::min(cut.length, cut.end) / cut.size) + 2;
        return bent_->is(signal::total) &&
               all.size() > (pages * std::max(cut.size, cut.asked) * 2) + (2 * table_->writes) + 10;
    }

    void note_cut(const std::vector<entry>& all, const window& cut) {
        const auto past_cap = [&](std::string_view why) { add(all, cut.length, all.size(), why); };
        if (bent_->is(capping::declared_cut) && bent_->is(hiding::whole_page))
            past_cap("half of the rows under a declared cap are filtered out");
        if (bent_->is(capping::declared_cut) && went_back_)
            past_cap("it slid to and fro between replicas that disagree");
        // A narrower query needs a filter that cuts on the side of the rows that came, and a version to cut
        // at.
        const bool can_narrow = !bent_->is(stamping::none) &&
                                ((bent_->with_until && !bent_->is(filtering::until_in_days)) ||
                                 bent_->sorting == sorting::oldest_first) &&
                                bent_->is(hiding::none);
        if (bent_->is(capping::silent) &&
            !could_be_shown(
                all, {.end = cut.length, .length = cut.length, .asked = cut.asked, .size = cut.size})) {
            if (bent_->cap < 100 || !can_narrow || table_->writes > 0)
                past_cap("a cap in silence, with no total well above it, at a length or on a list that "
                         "cannot be tested");
            else
                add_tied(all, cut.length - 1, "it ties with the last row under a cap in silence");
        }
        if (bent_->is(capping::size_bounds_all) &&
            (bent_->is(signal::flag) || !bent_->is(hiding::none) || !bent_->is(sizing::any) ||
             (has_total() && !bent_->is(signal::total))))
            past_cap("the size bounds the result, and a flag, a total or a short page confirms the end");
    }

    void add_tied(const std::vector<entry>& all, std::uint64_t place, std::string_view why) {
        for (const entry& each : all) {
            if (each.row->stamp.whole_seconds() == all[place].row->stamp.whole_seconds())
                rows_.emplace(each.row->id, why);
        }
    }

    void note_ties(const std::vector<entry>& all, const window& cut) {
        if (bent_->is(signal::total) && bent_->is(hiding::none) && bent_->is(sizing::any) &&
            table_->writes == 0 && bent_->by_position() && !is_resumed)
            return; // The count tells.
        for (const std::uint64_t edge : {cut.begin, cut.end}) {
            for (const entry& each : all) {
                if (edge > 0 && edge < all.size() && std::get<0>(each.key) == std::get<0>(all[edge].key) &&
                    std::get<0>(each.key) == std::get<0>(all[edge - 1].key))
                    rows_.emplace(each.row->id, "its tie is shuffled across a page's edge, and no exact "
                                                "total of a quiet list counts it");
            }
        }
    }

    [[nodiscard]] bool ends_on_stale_rows(const std::vector<entry>& all, const window& cut) const {
        std::uint64_t stale = 0;
        for (std::uint64_t i = cut.end; i-- > cut.begin && stale < 2;) {
            if (table_->hidden(*all[i].row))
                continue;
            if (table_->indexed_stamp(*all[i].row) == all[i].row->stamp)
                return false;
            ++stale;
        }
        return true;
    }

    const habits* bent_;
    const table* table_;
    std::map<std::uint64_t, std::string_view> rows_;
    std::map<std::string, places> places_;
    bool seemed_last_ = false;   // A page just under the cap has been short, or has met the total.
    bool served_latest_ = false; // A write has been shown...
    bool went_back_ = false;     // ...and then a list without it.

public:
    bool is_resumed = false; ///< A position keeps the count of rows, but not which they were.
};

} // namespace hostile
