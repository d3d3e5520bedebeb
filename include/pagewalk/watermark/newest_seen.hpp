#pragma once

#include <pagewalk/watermark/detail/passed_versions.hpp>
#include <pagewalk/watermark/detail/version_mark.hpp>
#include <pagewalk/watermark/detail/version_ticks.hpp>
#include <pagewalk/watermark/policy.hpp>

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk {

struct newest_seen_settings {
    /// How long after its timestamp, by the server's clock, a change may become visible.
    duration margin = std::chrono::minutes(5);
    std::optional<instant> from{};  ///< Leave out rows before this.
    std::optional<instant> until{}; ///< Leave out rows after this.
};

/// The next run starts at the newest timestamp seen, but no later than the margin before this walk began.
/// That cap covers slow commits, long walks and rows dated in the future. An oldest-first list is saved
/// after every page, any other at the end.
class newest_seen {
public:
    static constexpr std::string_view name = "newest_seen";
    static constexpr policy_needs needs{.versions = version_kind::time};
    static constexpr bool saves_midway = true;

    explicit newest_seen(const newest_seen_settings& settings = {}) : settings_(settings) {
        if (settings.margin < duration::zero())
            detail::fail(error_kind::bad_setting, {"the `margin` is negative"});
    }

    void start(const std::optional<std::string>& saved, position& at) {
        mark_ = detail::version_mark::resume(saved, version_kind::time,
                                             settings_.from ? *settings_.from : version());
        at.since = mark_.since;
        at.until = settings_.until ? *settings_.until : version();
    }

    std::optional<std::string> advance(const page_info& page, const progress& now) {
        const bool in_order = now.order == order::oldest_first;
        for (const row_id& id : page.rows) {
            if (id.version > newest_)
                newest_ = id.version;
            ticks_.note(id.version);
        }
        const version cap = ticks_.floor(detail::earlier(now.started, settings_.margin, 0));
        if (in_order && now.gap_free)
            passed_.note(page.rows, cap);

        version next = passed_.safe();
        if (now.caught_up && newest_) {
            // Nothing lies just past the newest row, so an idle poll need not read its tie again.
            next = newest_.time() + std::chrono::seconds(1);
        } else if (!in_order) {
            return std::nullopt;
        } else if ((page.rows.size() > 2 || (now.last && !page.rows.empty())) &&
                   std::all_of(page.rows.begin(), page.rows.end(),
                               [&cap](const row_id& id) { return id.version > cap; })) {
            next = cap;
        }
        // Each `cap.span` of idle time would cost every run a request.
        if (now.caught_up && page.notes.span != duration::zero())
            next = std::max(next, detail::earlier(cap, page.notes.span / 4, 0));
        next = std::min(next, cap);
        if (settings_.until)
            next = std::min<version>(next, *settings_.until);
        if (!now.gap_free || !next || next < mark_.since || next == version(instant::min()))
            return std::nullopt;
        mark_.since = next;
        return mark_.to_string();
    }

private:
    newest_seen_settings settings_;
    detail::version_mark mark_;
    detail::passed_versions passed_;
    detail::version_ticks ticks_;
    version newest_;
};

template <>
inline constexpr bool detail::marks_from_page<newest_seen> = true;

} // namespace pagewalk
