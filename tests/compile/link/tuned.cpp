// Built with -Og -march=native.

#include "sides.hpp"

pagewalk::row_view<> tuned_begin() {
    return begin_here();
}

std::int64_t tuned_finish(const pagewalk::row_view<>& numbers) {
    return finish_here(numbers);
}
