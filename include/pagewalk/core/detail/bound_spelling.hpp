#pragma once

// Spells the bounds of a filter for a server that does not compare them as instants.

#include <pagewalk/core/timestamp.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

/// How a bound must differ from its usual spelling for the server to keep the rows at that bound.
struct bound_spelling {
    std::string like{};     ///< A row's own timestamp, whose shape a bound takes. Empty for the usual one.
    std::int64_t widen = 0; ///< How much further out a bound is sent, in seconds or in counts.

    /// As checkpoints and positions store it.
    [[nodiscard]] std::string to_string() const { return cat({widen, ";", like}); }

    static std::optional<bound_spelling> parse(std::string_view text) {
        const auto widen = to_integer<std::uint16_t>(take_until(text, ';'));
        return widen ? std::optional(bound_spelling{std::string(text), *widen}) : std::nullopt;
    }

    friend bool operator==(const bound_spelling&, const bound_spelling&) = default;
};

/// `time` with the separator, the number of fraction digits and the zone of the RFC 3339 text `sample`, so
/// that the two compare as text as they do as instants. Digits that do not fit are rounded down, or `up`.
PAGEWALK_DECL std::optional<std::string> spell_like(std::string_view sample, instant time,
                                                    std::optional<std::chrono::minutes> zone, bool up);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/bound_spelling.ipp>
#endif
