#pragma once

// How far a walk over an oldest-first list has surely come.

#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/core/page.hpp>

#include <span>

namespace pagewalk::detail {

/// The last version read is no safe mark: it may be rounded up past rows that are yet to come, or be that of
/// an edit which a stale index shows in the row's old place. The version before it is.
class passed_versions {
public:
    /// Takes a page with no gap before it. Rows after `newest` are too recent to have settled in their place.
    void note(std::span<const row_id> rows, const version& newest) {
        version last;
        for (std::size_t left = rows.size(); left > 0; --left) {
            const row_id* const id = &rows[left - 1];
            if (!id->version || (newest && id->version > newest && applies(rule::settled_mark)) ||
                (last && id->version >= last))
                continue;
            if (last) {
                before_last_ = std::max(before_last_, id->version);
                break;
            }
            last = id->version;
        }
        if (last > last_)
            before_last_ = std::max(before_last_, last_);
        last_ = last ? last : last_;
    }

    [[nodiscard]] const version& safe() const { return applies(rule::settled_mark) ? before_last_ : last_; }

private:
    version last_;
    version before_last_;
};

} // namespace pagewalk::detail
