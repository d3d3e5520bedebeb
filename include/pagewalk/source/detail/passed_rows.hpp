#pragma once

// How a position remembers the rows that were handed over before it.

#include <pagewalk/core/page.hpp>
#include <pagewalk/core/position.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace pagewalk::detail {

/// Stands for the first rows of a page, in order, whatever their content. Fixed by the format of positions.
PAGEWALK_DECL std::uint64_t hash_of_rows(std::span<const row_id> ids);

/// The same with their content, as a position of format 1 has it.
PAGEWALK_DECL std::uint64_t hash_of_reads(std::span<const row_id> ids);

/// Adds rows to the latest that were handed over. It holds them whatever their order in the next reply.
PAGEWALK_DECL void note_handed(std::vector<std::uint64_t>& handed, std::span<const row_id> ids);

/// Makes a position skip these, the first rows of its page.
PAGEWALK_DECL void note_passed(position_notes& notes, std::span<const row_id> ids);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/passed_rows.ipp>
#endif
