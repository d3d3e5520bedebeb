#pragma once

#include <pagewalk/core/place.hpp>
#include <pagewalk/watermark/detail/version_mark.hpp>
#include <pagewalk/watermark/policy.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk {

struct server_mark_settings {
    field at{};           ///< Where the reply gives the instant. A function source sets `page::mark`.
    time_format format{}; ///< How it is spelled there.
    /// A mark that is nearer than this to the walk's start, or after it, is moved back to there.
    duration margin{};
    std::optional<instant> from{};  ///< Where the first run starts.
    std::optional<instant> until{}; ///< Where every run ends.
    /// The endpoint's `since`, to send the server's text back there exactly as it came. It then needs no
    /// zone.
    pagewalk::param param{};
};

/// The server names the instant that the next run starts from. The first page's value is saved, after the
/// last page: a later page's would pass the rows that were edited during the walk.
class server_mark {
public:
    static constexpr std::string_view name = "server_mark";

    explicit server_mark(server_mark_settings settings = {}) : settings_(std::move(settings)) {}

    void start(const std::optional<std::string>& saved, position& at) {
        mark_ = detail::version_mark::resume(saved, version_kind::time,
                                             settings_.from ? *settings_.from : version());
        at.since = mark_.since;
        at.until = settings_.until ? *settings_.until : version();
        const std::size_t kept = saved ? saved->find(text_tag) : std::string::npos;
        if (kept != std::string::npos && saved->starts_with(mark_.since.to_string()))
            saved_text_ = detail::percent_decoded(saved->substr(kept + text_tag.size()));
    }

    PAGEWALK_DECL void write(const position& at, request& into) const;
    PAGEWALK_DECL void read(const reply& answer, page_facts& facts) const;

    std::optional<std::string> advance(const page_info& page, const progress& now) {
        if (std::exchange(first_page_, false))
            given_ = first_value(page, now);
        if (!now.caught_up || !given_ || given_ <= mark_.since)
            return std::nullopt;
        return detail::cat({detail::version_mark{given_, mark_.from, {}}.to_string(),
                            given_text_.empty() ? "" : text_tag, detail::percent_encoded(given_text_, ":+")});
    }

private:
    friend detail::access;

    static constexpr std::string_view text_tag = ";text=";

    version first_value(const page_info& page, const progress& now) {
        const std::string place = settings_.at ? settings_.at.places().front() : "";
        const std::string text = page.mark.value_or("");
        if (text.empty() && !page.rows.empty())
            detail::fail_at(error_kind::bad_reply, place,
                            {"the first page does not say where the next run starts"});
        if (text.empty())
            return {};
        auto value = detail::try_instant(text, settings_.format);
        if (!value &&
            settings_.param) // The zone is the server's affair, so assume the earliest that there is.
            value = detail::try_instant(
                text, {settings_.format.unit, std::chrono::hours(14), settings_.format.pattern});
        const auto as_given = value;
        if (!value)
            detail::fail_at(error_kind::bad_reply, place, {detail::describe_time(text, settings_.format)});
        // `Date` is in whole seconds, and may be taken a little before the mark is. Without one, the mark
        // itself tells the server's time.
        const instant started = page.time ? now.started : std::min(*value, now.local_start);
        if (*value > started - settings_.margin + std::chrono::seconds(2))
            value = started - settings_.margin;
        value = std::min(*value, settings_.until.value_or(*value));
        if (settings_.param && value == as_given)
            given_text_ = text;
        return *value;
    }

    server_mark_settings settings_;
    detail::version_mark mark_;
    version given_;
    std::string given_text_; // Empty if the mark was moved back, and so is no longer the server's.
    std::string saved_text_;
    bool first_page_ = true;
};

} // namespace pagewalk
