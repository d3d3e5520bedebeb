#pragma once

#include <pagewalk/core/detail/macros.hpp>

#include <string>
#include <string_view>

namespace pagewalk::detail {

/// A body as UTF-8, with no byte order mark. Its charset is that of the mark, or else of `content_type`, or
/// else `own`, which the body declares itself, or else UTF-8. The result points into `body` or `room`.
/// Throws `error_kind::bad_reply` if the body is no text in that charset.
PAGEWALK_DECL std::string_view as_utf8(std::string_view body, std::string_view content_type,
                                       std::string_view own, std::string& room);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/formats/detail/charset.ipp>
#endif
