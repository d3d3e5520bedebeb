#pragma once

#include <pagewalk/watermark/detail/passed_versions.hpp>
#include <pagewalk/watermark/detail/version_mark.hpp>
#include <pagewalk/watermark/policy.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk {

struct highest_seen_settings {
    /// How many later changes may become visible before an earlier one does. 0 if they commit in order.
    std::int64_t margin = 0;
    std::optional<std::int64_t> from{};  ///< Leave out rows before this.
    std::optional<std::int64_t> until{}; ///< Leave out rows after this.
};

/// `newest_seen` for integer versions. No clock says how far the counter stood when the walk began, so
/// the mark stays the margin behind a version that is known to have existed by then: one on the first
/// page, one that an earlier run saw, or on an oldest-first list one with a margin of changes behind it.
/// Where that is all that is known, the mark lags by a run.
class highest_seen {
public:
    static constexpr std::string_view name = "highest_seen";
    static constexpr policy_needs needs{.versions = version_kind::integer};
    static constexpr bool saves_midway = true;

    explicit highest_seen(const highest_seen_settings& settings = {}) : settings_(settings) {
        if (settings.margin < 0)
            detail::fail(error_kind::bad_setting, {"the `margin` is negative"});
    }

    void start(const std::optional<std::string>& saved, position& at) {
        mark_ = detail::version_mark::resume(saved, version_kind::integer,
                                             settings_.from ? *settings_.from : version());
        at.since = mark_.since;
        at.until = settings_.until ? *settings_.until : version();
        settled_ = mark_.head;
    }

    std::optional<std::string> advance(const page_info& page, const progress& now) {
        version in_page;
        for (const row_id& id : page.rows) {
            in_page = std::max(in_page, id.version);
            tie_ = id.version == std::exchange(last_, id.version) ? tie_ + 1 : 1;
            longest_tie_ = std::max(longest_tie_, tie_);
        }
        mark_.head = std::max(mark_.head, in_page);
        if (settling_)
            settled_ = std::max(settled_, in_page);
        // A total may count rows that are filtered out of the last page.
        const std::uint64_t behind = std::max(now.remaining.value_or(0), now.next.size) - now.next.size;
        settling_ = settling_ && now.order == order::oldest_first &&
                    behind / longest_tie_ >= static_cast<std::uint64_t>(settings_.margin);
        if (!now.gap_free || (!now.caught_up && now.order != order::oldest_first))
            return std::nullopt;

        passed_.note(page.rows, {});
        version next = detail::earlier(settled_, {}, settings_.margin);
        if (!now.caught_up)
            next = std::min(next, passed_.safe());
        if (settings_.until)
            next = std::min<version>(next, *settings_.until);
        mark_.since = std::max(mark_.since, next);
        return mark_.since ? std::optional(mark_.to_string()) : std::nullopt;
    }

private:
    highest_seen_settings settings_;
    detail::version_mark mark_;
    detail::passed_versions passed_;
    version settled_;
    version last_;
    std::uint64_t tie_ = 0;
    std::uint64_t longest_tie_ = 1; // One change may give its number to many rows.
    bool settling_ = true;
};

} // namespace pagewalk
