#pragma once

#include <pagewalk/core/print.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace pagewalk {

enum class verdict : std::uint8_t {
    holds,
    fails,
    untested, ///< The list is too short, too long or too busy to show it.
    note,     ///< No claim: something else that was seen.
};

constexpr std::string_view to_string(verdict found) {
    switch (found) {
    case verdict::holds: return "holds";
    case verdict::fails: return "fails";
    case verdict::untested: return "could not be tested";
    case verdict::note: break;
    }
    return "note";
}

/// What a server showed of one claim of a description.
struct finding {
    /// `rows`, `key`, `version`, `order`, `size`, `next`, `position`, `more`, `total`, `since`, `until`,
    /// `stable_order`, `policy` or `auth`. Empty for a note.
    std::string claim{};
    pagewalk::verdict verdict = pagewalk::verdict::note;
    std::string text{};    ///< What was seen. It holds no secret.
    std::string setting{}; ///< The one to change if the claim fails, such as `endpoint.since`.
};

template <>
struct detail::printer<verdict> {
    static constexpr std::string_view text(verdict found) { return to_string(found); }
};

template <>
struct detail::printer<finding> {
    static std::string text(const finding& found) {
        return cat({found.claim, found.claim.empty() ? "" : " ", to_string(found.verdict), ": ", found.text});
    }
};

} // namespace pagewalk
