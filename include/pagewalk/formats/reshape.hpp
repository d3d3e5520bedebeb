#pragma once

#include <pagewalk/core/detail/macros.hpp>
#include <pagewalk/json/decoder.hpp>

#include <string>

// Decoders for JSON whose rows stand in no array. `rows` is the endpoint's own. Any other value there is left
// as it is, and so is each byte of a row.
namespace pagewalk {

/// For rows that are the members of an object. Each row that lacks it gains its name as `member`.
[[nodiscard]] PAGEWALK_DECL body_decoder keyed_rows(std::string rows, std::string member = "id");

/// For a server that sends an array of one row as that row alone.
[[nodiscard]] PAGEWALK_DECL body_decoder lone_row(std::string rows);

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/formats/detail/reshape.ipp>
#endif
