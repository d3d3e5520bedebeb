#pragma once

// `headers` and `name_value`. A budget is given headers too, so they are defined in core/.

#include <pagewalk/core/headers.hpp>
