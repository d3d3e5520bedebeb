// Built with -O0.

#include "sides.hpp"

#include <iostream>

int main() {
    int wrong = 0;
    for (const auto begin : {begin_here, tuned_begin}) {
        for (const auto finish : {finish_here, tuned_finish}) {
            const std::int64_t sum = finish(begin());
            std::cout << sum << '\n';
            wrong += sum == 300 * 301 / 2 ? 0 : 1;
        }
    }
    return wrong;
}
