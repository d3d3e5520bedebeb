#pragma once

#include <pagewalk/detail/watermark/version_mark.hpp>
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
        version in_page;
        for (const row_id& id : page.rows)
            in_page = std::max(in_page, id.version);
        newest_ = std::max(newest_, in_page);
        if (!now.caught_up && now.order != order::oldest_first)
            return std::nullopt;

        // At the true end nothing lies just past the newest row, so an idle poll need not read its tie again.
        version next = now.caught_up && newest_ ? newest_.time() + std::chrono::seconds(1) : in_page;
        next = std::min(next, detail::earlier(now.started, settings_.margin, 0));
        if (settings_.until)
            next = std::min<version>(next, *settings_.until);
        if (!now.gap_free || !next || next < mark_.since)
            return std::nullopt;
        mark_.since = next;
        return mark_.to_string();
    }

private:
    newest_seen_settings settings_;
    detail::version_mark mark_;
    version newest_;
};

} // namespace pagewalk
