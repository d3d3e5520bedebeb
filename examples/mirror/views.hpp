#pragma once

#include <pagewalk/core/cancellation.hpp>
#include <pagewalk/describe/description.hpp>

#include <string>

namespace mirror {

/// Gives the list a view of its name in the database, if it has `columns`. The store's tables must exist. A
/// view that is as described is left alone, and one that does not read those tables is never replaced.
void make_view(const std::string& db, const pagewalk::description& described, const std::string& list,
               const pagewalk::cancellation& stop);

} // namespace mirror
