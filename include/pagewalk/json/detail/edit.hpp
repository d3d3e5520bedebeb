#pragma once

#include <pagewalk/json/detail/scan.hpp>

#include <string>
#include <string_view>

// Small changes to checked JSON text that leave all other bytes, and so every number, as they are.
namespace pagewalk::detail {

/// `text` as a JSON string.
PAGEWALK_DECL std::string json_string(std::string_view text);
PAGEWALK_DECL void append_json_string(std::string& out, std::string_view text);

/// `whole`, with `part`, a view into it, replaced.
PAGEWALK_DECL std::string spliced(std::string_view whole, std::string_view part,
                                  std::string_view replacement);

PAGEWALK_DECL std::string with_member(std::string_view object, std::string_view quoted_name,
                                      std::string_view value);

/// `document` with `value` at `pointer`. Objects on the way are made where they are missing or null.
PAGEWALK_DECL std::string with_value(std::string_view document, std::string_view pointer,
                                     std::string_view value);

/// `stored` with the members of `patch`. Objects merge member by member; any other value, null too, replaces.
PAGEWALK_DECL std::string merged(std::string_view stored, std::string_view patch);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/json/detail/edit.ipp>
#endif
