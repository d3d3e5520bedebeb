#pragma once

#include <pagewalk/core/detail/rfc3339.hpp>
#include <pagewalk/core/instant.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

// Times in spellings other than RFC 3339, read and written by a pattern as `time_format` describes it. Names
// are English whatever the locale.
namespace pagewalk::detail {

/// Throws `error_kind::bad_setting` if `pattern` has an unknown directive, or does not fix a day.
PAGEWALK_DECL void require_pattern(std::string_view pattern);

PAGEWALK_DECL time_fault read_pattern(std::string_view text, std::string_view pattern,
                                      std::optional<std::chrono::minutes> zone, instant& out);

/// The spellings that cannot be mistaken for another, and so need no setting: RFC 2822, `/Date(…)/`, and
/// RFC 3339 with a zone's name after it.
PAGEWALK_DECL time_fault read_other_spellings(std::string_view text, instant& out);

/// What the pattern cannot hold is dropped.
PAGEWALK_DECL std::string spell_pattern(instant time, std::string_view pattern,
                                        std::optional<std::chrono::minutes> zone);

/// The finest step that the pattern holds.
PAGEWALK_DECL duration pattern_resolution(std::string_view pattern);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/pattern.ipp>
#endif
