#pragma once

#include <pagewalk/core/print.hpp>
#include <pagewalk/core/report.hpp>

#include <cstdint>
#include <string>

namespace pagewalk {

struct reconcile_settings {
    bool dry_run = false; ///< Count, and change nothing.
    bool force = false;   ///< Remove even more than `removable_share`, or rows outside the stream's bounds.
    /// The share of a list's rows, from 0 to 1, that may be removed without `force`.
    double removable_share = 0.5;
};

struct reconcile_report {
    std::uint64_t missing = 0;   ///< On the server, and not in the store.
    std::uint64_t differing = 0; ///< In both, with another body.
    std::uint64_t surplus = 0;   ///< In the store, and not listed.
    /// Why the surplus rows stay, or would. Empty if they go.
    std::string kept_because{};
    bool needs_force = false; ///< `force` overrides that reason.
    pagewalk::report walk{};  ///< Its `written` and `removed` say what was done.

    /// Adds another stream's counts. The completeness becomes the weaker, and the first reasons stay.
    PAGEWALK_DECL reconcile_report& operator+=(const reconcile_report& other);
};

template <>
struct detail::printer<reconcile_report> {
    PAGEWALK_DECL static std::string text(const reconcile_report& done);
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/report_sums.ipp>
#endif
