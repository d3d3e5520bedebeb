#pragma once

#include <pagewalk/json/detail/scan.hpp>

#include <string>
#include <string_view>

namespace pagewalk::detail {

/// Whether two checked JSON texts differ in nothing but escapes and white space. The order of members and
/// the spelling of numbers count. It is slow beside `==`, so call it only when the bytes differ.
PAGEWALK_DECL bool same_json(std::string_view a, std::string_view b);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/json/detail/compare.ipp>
#endif
