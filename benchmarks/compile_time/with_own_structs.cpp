#include <pagewalk/core.hpp>

#include <cstdint>
#include <string>
#include <vector>

struct invoice {
    std::int64_t key;
    double amount;
};

int main(int argc, char** /*argv*/) {
    const auto fetch = [argc](const pagewalk::position& at) {
        const std::int64_t last = at.token ? std::stoll(*at.token) : 0;
        return last < argc ? std::vector<invoice>{{last + 1, 1.5}} : std::vector<invoice>();
    };
    double total = 0;
    for (const invoice& each : pagewalk::rows(pagewalk::source(fetch, pagewalk::by_last_key())))
        total += each.amount;
    return total > 0 ? 0 : 1;
}
