#pragma once

// Rule 4 for windows, which overlap and come again: each key counts once, and the order in which keys come
// shows whether the server shuffles its ties.

#include <pagewalk/proof/count.hpp>
#include <pagewalk/proof/join.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace pagewalk::detail {

class window_count : public row_count {
public:
    /// `saved` holds the last rows of the `counted` that an earlier walk read.
    void resume(window saved, std::uint64_t counted) {
        saved_ = std::move(saved);
        counted > 0 ? assume(counted) : decline();
    }

    /// Counts the rows of `page`, which are those of `now`. Returns whether unchanged rows are out of the
    /// order in which they were `covered`.
    bool take(const window& now, const page_info& page, const overlap& shared, const stretch& covered) {
        follow_tie(page);
        note_rest(now, page);
        // An old row that turns up before a covered one has changed its place too, unless this window
        // was read first and the row has gone since.
        const bool can_tell = page.notes.in_turn && !saved_ && !page.notes.stable_order;
        const std::size_t inside = shared.strength == likeness::unchanged ? shared.row + 1 : now.rows.size();
        bool out_of_order = shared.reordered;
        bool turned_up = false;
        for (std::size_t i = 0; i < now.rows.size() && exact(); ++i) {
            const window::row& each = now.rows[i];
            if (i + 16 < now.rows.size())
                prefetch(now.rows[i + 16].key);
            const bool is_old = can_tell && i < inside && each.is_old();
            if (!(saved_ && saved_->holds(each.identity)) && add(each.key)) {
                tie_.keys += now.rows.size() - i <= tie_.length ? 1U : 0U;
                turned_up = turned_up || is_old;
            } else if (i > 0 && each.key == now.rows[i - 1].key) {
                note_listed_twice();
            } else {
                out_of_order = out_of_order || (turned_up && is_old && covered.holds(each.identity));
            }
        }
        if (out_of_order)
            note_reordered();
        return out_of_order;
    }

    [[nodiscard]] bool resumed() const { return saved_.has_value(); }

    /// How many of the keys lie after `latest`, in the tie that it ends on. They make up for no earlier row.
    [[nodiscard]] std::uint64_t keys_after(const window& latest) const {
        return tie_.length < latest.rows.size() ? tie_.keys - std::min(tie_.keys, tie_.length) : 0;
    }

private:
    /// The furthest version on a sorted list.
    struct last_tie {
        version of{};
        std::uint64_t length = 0; ///< How many of its rows end the latest window.
        std::uint64_t keys = 0;   ///< Of that version, in all windows.
    };

    void follow_tie(const page_info& page) {
        std::uint64_t length = 0;
        while (length < page.rows.size() && page.notes.order != order::other &&
               page.rows[page.rows.size() - 1 - length].version == page.rows.back().version)
            ++length;
        const version of = length > 0 ? page.rows.back().version : version();
        if (of && (!tie_.of || (page.notes.order == order::oldest_first ? of > tie_.of : of < tie_.of)))
            tie_ = {of};
        tie_.length = of == tie_.of ? length : 0;
    }

    void note_rest(const window& now, const page_info& page) {
        version newest;
        bool quiet = true;
        bool versioned = false;
        for (std::size_t i = 0; i < now.rows.size(); ++i) {
            quiet = quiet && now.rows[i].is_old();
            versioned = versioned || now.rows[i].kind != version_kind::none;
            if (now.rows[i].is_old() && page.rows[i].version > newest)
                newest = page.rows[i].version;
        }
        note_versions(quiet, newest);
        if (versioned)
            note_versioned();
    }

    last_tie tie_;
    std::optional<window> saved_; // Its rows are counted already.
};

} // namespace pagewalk::detail
