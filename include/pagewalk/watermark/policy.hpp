#pragma once

#include <pagewalk/core/page.hpp>
#include <pagewalk/core/place.hpp>
#include <pagewalk/core/position.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk {

/// Where a walk stands after a page.
struct progress {
    const position& next;
    /// When the walk began, by the server's clock: the first reply's `Date`. Without one it is the newest
    /// version seen, less the time since then, and no later than `local_start`.
    instant started;
    pagewalk::order order = pagewalk::order::other;
    bool gap_free =
        true; ///< Every row before the end of this page has been read, and none is known to be missing.
    bool last = false;      ///< No page follows...
    bool caught_up = false; ///< ...because the list ended.
    std::optional<std::uint64_t> remaining{};
    instant local_start = started; ///< The client's clock before the first request.
};

/// What a policy asks of its source. `changes` checks it at compile time.
struct policy_needs {
    version_kind versions = version_kind::none; ///< `none` takes any.
    bool durable = false;
};

/// Where the next run starts, and when that is safe to save.
///
/// - `name` is stored in checkpoints, so that no policy reads another's mark. It must never change.
/// - `start(saved, at)` sets the first position from a mark. It may be called on a copy, only to read one.
/// - `advance(page, progress)` sees each page that is handed over. It returns a mark only if a run that
///   starts there misses nothing that this one has yet to hand over. The walk withholds the mark while
///   there is a gap.
///
/// Optional members:
/// - `static constexpr policy_needs needs`.
/// - `write` and `read`, as a cursor has them.
/// - `static constexpr bool saves_midway`: on an oldest-first list it gives marks before the end, so that a
///   walk may stop while writers go on extending the list.
/// - `static constexpr bool misses_no_change`: the server's own token brings whatever changes during a walk,
///   so `reconcile` may remove rows by a listing in any order.
template <class T>
concept watermark_policy =
    std::copy_constructible<T> && requires(T& policy, const std::optional<std::string>& saved, position& at,
                                           const page_info& page, const progress& now) {
        { T::name } -> std::convertible_to<std::string_view>;
        policy.start(saved, at);
        { policy.advance(page, now) } -> std::convertible_to<std::optional<std::string>>;
    };

namespace detail {

/// Whether a policy's marks in mid-walk follow only from pages that are `gap_free`, so that it may be shown
/// those of later slices in between.
template <class Policy>
inline constexpr bool marks_from_page = false;

template <class Policy>
constexpr policy_needs needs_of() {
    if constexpr (requires { policy_needs{Policy::needs}; })
        return Policy::needs;
    else
        return {};
}

} // namespace detail
} // namespace pagewalk
