#pragma once

// Rule 1, join. A window is the rows of one reply, and holds every row that lay between its first and its
// last when it was read. So two that share a row which has not moved cover one stretch, whichever came first:
//
//     [A B C]    [C D E]    [E F]     one stretch: no row that stayed put is missing from A to F
//     [A B C]      [D E F]            two: a row between C and D may have slid behind the reader
//
// Rows are compared by membership, never by the order of their keys, which follows the server's collation.

#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/core/position.hpp>
#include <pagewalk/proof/order.hpp>
#include <pagewalk/proof/step.hpp>

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace pagewalk::detail {

struct window {
    struct row {
        std::uint64_t key;      ///< A hash of the key, or 0 in a saved row...
        std::uint64_t identity; ///< ...and the version.
        std::uint64_t content;  ///< Its `digest`, or in a saved row its `fingerprint`.
        bool recent = false;    ///< It changed so lately that an index may still have it in its old place...
        bool unsettled = false; ///< ...or it may have, if the client's clock is fast.
        version_kind kind = version_kind::none; ///< Of its version, in which an edit would show.

        /// Stands for key, version and content. Only rows that two windows share need it.
        [[nodiscard]] std::uint64_t exact() const { return key == 0 ? content : fingerprint(key, content); }
        /// Its version shows that it has not changed lately.
        [[nodiscard]] bool is_old() const { return kind == version_kind::time && !recent; }
    };

    std::vector<row> rows{};
    bool has_content = true;
    std::int64_t start = 0; ///< About how many rows of the stretch lie before it. It only steers the planner.

    PAGEWALK_NOINLINE static window of(const page_info& page) {
        window made{std::vector<row>(page.rows.size()), page.rows.empty() || page.rows.front().content != 0};
        const version settled = page.notes.stable_order ? version() : settled_before(page.notes.started);
        const version surely = settled ? settled_before(page.notes.surely_started) : version();
        for (row* out = made.rows.data(); const row_id& id : page.rows) {
            const std::uint64_t key = hash_bytes_inline(id.key);
            const bool unsettled = is_recent(id.version, surely);
            *out++ = {key,       identity(key, id), digest(id), unsettled && is_recent(id.version, settled),
                      unsettled, id.version.kind()};
        }
        return made;
    }

    /// A position holds the last rows read, for a resumed walk to join. Format 1 has no identities.
    PAGEWALK_NOINLINE static window saved_in(const position_notes& notes) {
        window made;
        for (std::size_t i = 0; i < notes.anchors.size(); ++i)
            made.rows.push_back({0, i < notes.identities.size() ? notes.identities[i] : 0, notes.anchors[i]});
        return made;
    }
    PAGEWALK_NOINLINE void save(position_notes& notes) const {
        const auto last = std::span(rows).last(std::min(rows.size(), most_anchors));
        notes.anchors.resize(last.size());
        notes.identities.resize(last.size());
        for (std::size_t i = 0; i < last.size(); ++i) {
            notes.anchors[i] = last[i].exact();
            notes.identities[i] = last[i].identity;
        }
    }

    [[nodiscard]] std::uint64_t first() const { return rows.empty() ? 0 : rows.front().identity; }
    [[nodiscard]] std::uint64_t last() const { return rows.empty() ? 0 : rows.back().identity; }
    [[nodiscard]] std::int64_t end() const { return start + std::ssize(rows); }
    [[nodiscard]] bool holds(std::uint64_t identity) const {
        return std::any_of(rows.begin(), rows.end(),
                           [identity](const row& each) { return each.identity == identity; });
    }
};

/// How sure it is that a row which two windows share has not moved.
enum class likeness : std::uint8_t {
    none,
    lone_row,   ///< One key and version recur. Two edits can share a tick.
    neighbours, ///< Two of them recur, side by side in both.
    unchanged,  ///< The content recurs too, and the windows do not disagree on the row before it.
};

/// The best row that a window shares with an earlier one.
struct overlap {
    likeness strength = likeness::none;
    std::size_t row = 0;    ///< Its place in the later window...
    std::int64_t start = 0; ///< ...and so where that begins in the stretch.
    bool reordered = false; ///< Unchanged rows came in another order.
};

/// With `leaps`, the later window was asked for by a version, so it may lie anywhere after the earlier.
PAGEWALK_NOINLINE inline overlap compare(const window& earlier, const window& later, bool leaps = false) {
    const std::vector<window::row>& a = earlier.rows;
    const std::vector<window::row>& b = later.rows;
    const auto same = [&](std::size_t i, std::size_t j) {
        return a[i].identity == b[j].identity || (a[i].identity == 0 && a[i].exact() == b[j].exact());
    };
    overlap best;
    std::size_t reached = 0;
    for (std::size_t j = 0, i = a.size(); j < b.size() && !a.empty(); ++j) {
        const bool paired = i + 1 < a.size() && same(i + 1, j);
        if (i + 1 == a.size() && best.strength == likeness::unchanged && j > 0 && j <= a.size() &&
            same(a.size() - j, 0))
            break; // The usual case: it begins with the last rows of the earlier one.
        for (i = paired ? i + 1 : a.size() - 1; i < a.size() && !same(i, j);)
            i = i > 0 ? i - 1 : a.size();
        if (i == a.size())
            continue;
        const bool equal = a[i].exact() == b[j].exact();
        const bool at_rest = (equal || b[j].kind != version_kind::none) && !b[j].recent;
        best.reordered = best.reordered || (at_rest && i < reached);
        reached = at_rest ? i : reached;
        likeness strength = paired ? likeness::neighbours : likeness::lone_row;
        if ((equal && later.has_content && (paired || i == 0 || j == 0)) || !applies(rule::unmoved_row))
            strength = likeness::unchanged;
        const bool may_be_stale =
            b[j].unsettled && a.size() > 1 && (!paired || (leaps && !a[0].unsettled && a[0].key != 0));
        if (strength >= best.strength && !(may_be_stale && applies(rule::settled_row)))
            best = {strength, j, earlier.start + static_cast<std::int64_t>(i) - static_cast<std::int64_t>(j),
                    best.reordered};
    }
    return best;
}

/// The latest windows of the stretch that begins the list. Forgetting one can only make another fail to join.
class stretch {
public:
    [[nodiscard]] overlap meet(const window& later, bool leaps = false) const {
        overlap best;
        for (std::size_t i = windows_.size(); i-- > 0 && best.strength != likeness::unchanged;) {
            if (!might_share(windows_[i], later))
                continue;
            const overlap found = compare(windows_[i], later, leaps);
            const bool reordered = best.reordered || found.reordered;
            best = found.strength > best.strength ? found : best;
            best.reordered = reordered;
        }
        return best;
    }

    /// The first window stays, since servers repeat it past the end.
    void add(window covered) {
        const std::size_t most = std::clamp<std::size_t>(2048 / (covered.rows.size() + 1), 6, 64);
        held& added = windows_.emplace_back(held{std::move(covered)});
        for (const window::row& each : added.rows)
            added.marks[each.identity % added.marks.size()] = true;
        while (windows_.size() > most)
            windows_.erase(windows_.begin() + 1);
    }

    [[nodiscard]] bool holds(std::uint64_t identity) const {
        return std::any_of(windows_.rbegin(), windows_.rend(), [identity](const held& each) {
            return each.marks[identity % each.marks.size()] && each.holds(identity);
        });
    }

private:
    struct held : window {
        std::bitset<4096> marks{}; ///< A bit for each row's identity, which spares most searches.
    };

    /// Spares comparing each row with each. Windows that overlap share a row near an end of one of them.
    static bool might_share(const window& a, const window& b) {
        const auto edge_in = [](const window& edges, const window& other) {
            const std::size_t size = edges.rows.size();
            for (std::size_t i = 0; i < std::min<std::size_t>(size, 4); ++i) {
                if (other.holds(edges.rows[i].identity) || other.holds(edges.rows[size - 1 - i].identity))
                    return true;
            }
            return false;
        };
        return a.first() == 0 || edge_in(b, a) || edge_in(a, b);
    }

    std::vector<held> windows_;
};

/// The same rule for `reanchor`: the first page from a later version must join what was read before it.
class anchor_proof {
public:
    void start(const position& at) {
        *this = {};
        origin_ = at.notes.earlier.empty() ? at.since : at.notes.earlier.front();
        joined_ = at.offset > 0 || at.page > 1 || at.token ? at.since : origin_;
        covered_.add(window::saved_in(at.notes));
    }

    /// Whether the query that gave this page is known to begin within the stretch. In this order the version
    /// places a row, so its content does not matter, and a page that begins before `reached_` lies within.
    bool admits(const position& at, const page_info& page) {
        if (at.since > origin_ && at.since != joined_ && applies(rule::anchor_shares_row)) {
            const bool begins_within =
                !page.rows.empty() && page.rows[0].version && page.rows[0].version < reached_;
            if (!begins_within && covered_.meet(window::of(page), true).strength == likeness::none)
                return false;
        }
        joined_ = at.since;
        return true;
    }

    /// Takes the inner cursor's step on a page that was asked for at `at`.
    void seal(const position& at, const page_info& page, step& made) {
        if (at.since > origin_ && at.since != joined_) {
            made.evidence = evidence(findings());
        } else if (!made.discard && made.gap_free && !page.rows.empty()) {
            covered_.add(window::of(page));
            reached_ = std::max(
                reached_, check_order(page.rows, order::oldest_first, page.notes.surely_started).passed);
        }
    }

private:
    stretch covered_;
    version origin_;
    version joined_; // The `since` of the query that has joined.
    version reached_;
};

} // namespace pagewalk::detail
