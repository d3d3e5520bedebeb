#pragma once

// `request_budget`, `permit` and `any_budget`. Any source may have a budget, so they are defined in core/.

#include <pagewalk/core/budget.hpp>
