#pragma once

#include <pagewalk/core/detail/macros.hpp>
#include <pagewalk/json/decoder.hpp>

#include <string>

namespace pagewalk {

/// Decodes CSV (RFC 4180) whose first line names the columns, in the charset that it declares. The result is
/// an array with an object for each record that is not blank, whose values are all strings. A record with too
/// few or too many values refuses the body. One line alone is a list with no rows only if it names `column`,
/// since it may as well be the words of an error.
[[nodiscard]] PAGEWALK_DECL body_decoder csv(char separator = ',', std::string column = "id");

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/formats/detail/csv.ipp>
#endif
