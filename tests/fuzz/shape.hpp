#pragma once

#include "../support/shape_trial.hpp"
#include "require.hpp"

#include <string_view>

namespace fuzz {

/// Rows that are read by an earlier row's shape, against the grammar.
inline void shape(std::string_view input) {
    static check::shape_trial trial;
    for (const bool in_array : {true, false}) {
        const char* const problem = trial.run(input, in_array);
        require(problem == nullptr, problem);
    }
}

} // namespace fuzz
