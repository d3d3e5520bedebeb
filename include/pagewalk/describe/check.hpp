#pragma once

#include <pagewalk/core/options.hpp>
#include <pagewalk/describe/description.hpp>
#include <pagewalk/describe/finding.hpp>

#include <string_view>
#include <vector>

namespace pagewalk {

/// Tests each claim of one list against its server, with a few dozen requests of the kind that a walk makes.
/// A list that changes meanwhile fails no claim that is true. One that has a parent is tested under the
/// first that gives it rows, and one with `for_each` for its first ten values. Throws if the server cannot be
/// reached, or denies access.
[[nodiscard]] PAGEWALK_DECL std::vector<finding> check(const description& described, std::string_view name,
                                                       const options& settings = {});

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/describe/detail/check.ipp>
#endif
