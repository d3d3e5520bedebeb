// Measures PostgreSQL's store. Run it as `scripts/with-postgres PROGRAM`; it fails if a ratio misses its
// target.

#include "batching.hpp"
#include "scaling.hpp"
#include "support/variable.hpp"

#include <exception>
#include <iomanip>
#include <iostream>

int main(int argc, char** argv) try {
    const std::string url = check::variable("PAGEWALK_POSTGRES");
    if (argc == 3) {
        scaling::work(url, argv[1], argv[2]);
        return 0;
    }
    std::cout << std::fixed << std::setprecision(1);
    batching::compare(url, 100);
    const double batched = batching::compare(url, 500);
    const double scaled = scaling::compare(url);
    return batched >= 5 && scaled >= 3 ? 0 : 1;
} catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
}
