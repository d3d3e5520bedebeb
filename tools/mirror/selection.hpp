#pragma once

#include "arguments.hpp"

#include <pagewalk/describe/description.hpp>
#include <pagewalk/sync/tree.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace mirror {

/// What the command line asks to keep: a preset's resource, or a description's lists.
struct selection {
    /// Opens nothing, but a quota that is shared through PostgreSQL.
    selection(const arguments& given, const pagewalk::cancellation& stop);

    std::optional<pagewalk::description> described;
    pagewalk::tree<> tree;
    std::vector<std::string> lists;         ///< Those asked for, and their ancestors.
    std::vector<pagewalk::stream_id> roots; ///< The streams of those that have no parent.
    std::size_t levels = 1;
};

} // namespace mirror
