#pragma once

#include <pagewalk/json/field.hpp>

#include <optional>
#include <string_view>

// The one reading of true and false. CSV, XML and headers have only text, so a value means the same in quotes
// as without. Each function takes checked JSON, and gives nothing for a value that it cannot read.
namespace pagewalk::detail {

/// `true` or 1, `false` or 0, in any case of letters. An XML element with attributes is read by its text.
PAGEWALK_DECL std::optional<bool> read_flag(std::string_view value);

/// Whether `value`, which is empty if it is missing, passes the marker's test.
PAGEWALK_DECL std::optional<bool> read_marker(const marker& test, std::string_view value);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/json/detail/truth.ipp>
#endif
