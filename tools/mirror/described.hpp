#pragma once

// Reads the file that `--description` names.

#include "arguments.hpp"

#include <pagewalk/describe/description.hpp>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mirror {

/// `--header` and `--scope` are laid over its `api`, and so is `budget` if there is one.
pagewalk::description read_description(const arguments& given,
                                       const std::optional<pagewalk::any_budget>& budget = {});

/// The list that `--resource` names, or all of them.
std::vector<std::string> named_lists(const arguments& given, const pagewalk::description& described);

/// Throws if one of these options, whose job a description does, is given beside it.
void refuse_beside_description(const arguments& given, std::initializer_list<std::string_view> options);

} // namespace mirror
