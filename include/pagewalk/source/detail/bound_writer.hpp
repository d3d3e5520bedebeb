#pragma once

#include <pagewalk/core/detail/pattern.hpp>
#include <pagewalk/core/position.hpp>
#include <pagewalk/source/endpoint.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

/// Puts `since` and `until` into a request. What it sends always takes in at least the rows that the exact
/// bounds do.
class bound_writer {
public:
    /// Both must outlive it. `times` is how the rows spell their versions.
    bound_writer(const endpoint& where, const time_format& times) : where_(&where), times_(&times) {}

    void write(const position& at, request& into) const {
        const bound_spelling& spelling = at.notes.spelling;
        if (at.since)
            put(into, where_->since, outwards(widened(at.since, -spelling.widen), -1), spelling.like, false);
        else if (where_->bounds.earliest)
            put(into, where_->since, where_->bounds.earliest, spelling.like, false);
        if (at.until)
            put(into, where_->until, outwards(widened(at.until, spelling.widen), 1), spelling.like, true);
    }

    /// How far outside a bound an obedient server's rows may lie. Many servers drop a bound's fraction.
    [[nodiscard]] duration slack() const { return step() * (where_->bounds.inclusive ? 1 : 2); }

private:
    [[nodiscard]] const std::string& pattern() const {
        return where_->bounds.pattern.empty() && !where_->bounds.spell ? times_->pattern
                                                                       : where_->bounds.pattern;
    }

    [[nodiscard]] duration step() const { return std::max<duration>(grain(), std::chrono::seconds(1)); }

    /// What a bound is rounded to; zero if it is sent exactly. An epoch number is sent without a fraction.
    [[nodiscard]] duration grain() const {
        duration tick{};
        if (!pattern().empty())
            tick = pattern_resolution(pattern());
        else if (times_->unit == time_unit::epoch_seconds || times_->unit == time_unit::epoch_millis)
            tick = std::chrono::milliseconds(times_->unit == time_unit::epoch_seconds ? 1000 : 1);
        return std::max(where_->bounds.resolution, tick);
    }

    /// `direction` is -1 for a lower bound.
    [[nodiscard]] version outwards(const version& exact, int direction) const {
        const bound_rules& rules = where_->bounds;
        if (exact.kind() == version_kind::integer) {
            const bool at_limit = exact.number() == (direction < 0 ? INT64_MIN : INT64_MAX);
            return rules.inclusive || at_limit ? exact : exact.number() + direction;
        }
        instant time = exact.time();
        if (const duration unit = grain(); unit > duration::zero()) {
            // A pattern's days and hours begin in its own zone.
            const duration east =
                pattern().empty() ? duration() : times_->zone.value_or(std::chrono::minutes(0));
            const duration past = ((((time - instant()) + east) % unit) + unit) % unit;
            const instant floor = time.to_sys_time() - past;
            time = direction > 0 && floor < time ? floor + unit : floor;
        }
        return std::clamp(rules.inclusive ? time : time + (step() * direction), instant::min(),
                          instant::max());
    }

    static version widened(const version& bound, std::int64_t by) {
        if (by <= 0)
            return by == 0 ? bound : earlier(bound, std::chrono::seconds(-by), -by);
        if (bound.kind() == version_kind::integer)
            return std::min(bound.number(), INT64_MAX - by) + by;
        return bound.time() + std::chrono::seconds(by);
    }

    /// `like` is a row's timestamp whose shape the bound takes, if it is not empty.
    void put(request& into, const param& place, const version& bound, std::string_view like,
             bool upper) const {
        if (where_->bounds.spell)
            place.write(into, where_->bounds.spell(bound));
        else if (bound.kind() != version_kind::time)
            place.write_verbatim(into, bound.to_string());
        else if (!pattern().empty())
            place.write(into, spell_pattern(bound.time(), pattern(), times_->zone));
        else if (const auto alike = spell_like(like, bound.time(), times_->zone, upper))
            place.write(into, *alike);
        else if (times_->unit == time_unit::rfc3339)
            place.write(into, spell_in(bound.time(), times_->zone));
        else
            place.write_verbatim(into, spell(bound.time(), times_->unit));
    }

    const endpoint* where_;
    const time_format* times_;
};

} // namespace pagewalk::detail
