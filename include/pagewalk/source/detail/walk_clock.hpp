#pragma once

// When a walk began, by the clock that stamps the rows. A `Date` header tells. Without one the client's
// clock may be ahead, so it can only lower what the rows show: the server's clock had reached each of them.
// A function source often runs on the client's own clock, which is so believed to within a year.

#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/core/options.hpp>
#include <pagewalk/core/version.hpp>

#include <algorithm>
#include <chrono>
#include <optional>

namespace pagewalk::detail {

class walk_clock {
public:
    /// `clock` must outlive it.
    walk_clock(const runtime& clock, bool over_http)
        : clock_(&clock),
          local_(clock.now()),
          steady_(steady_now(clock)),
          shown_(over_http ? instant::min() : local_ - std::chrono::days(365)) {}

    void note_date(const std::optional<instant>& date, bool first_reply) {
        if (date && !server_)
            server_ = first_reply ? *date : *date - elapsed();
    }

    void note_newest(const version& newest) {
        if (!server_ && newest.kind() == version_kind::time)
            shown_ = std::max(shown_, std::min(local_, newest.time() - elapsed()));
    }

    [[nodiscard]] bool has_date() const { return server_.has_value(); }
    [[nodiscard]] instant local() const { return local_; }
    /// The best guess, for choices that cannot lose a row.
    [[nodiscard]] instant about() const { return server_.value_or(local_); }
    /// No later than the truth, for watermarks.
    [[nodiscard]] instant at_least() const {
        return server_.value_or(applies(rule::server_clock) ? shown_ : local_);
    }

private:
    /// In whole seconds, which margins dwarf, so that a quick walk's mark does not vary.
    [[nodiscard]] duration elapsed() const {
        return std::chrono::floor<std::chrono::seconds>(steady_now(*clock_) - steady_);
    }

    const runtime* clock_;
    instant local_;
    instant steady_;
    std::optional<instant> server_;
    instant shown_;
};

} // namespace pagewalk::detail
