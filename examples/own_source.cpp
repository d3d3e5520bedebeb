// Pages something that is neither HTTP nor JSON: a function that returns the program's own structs.

#include <pagewalk/pagewalk.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iostream>
#include <string>
#include <vector>

using namespace std::chrono_literals;

// [row]
struct invoice {
    int number;
    std::chrono::sys_seconds changed;
    std::string state;
};

template <>
struct pagewalk::row_traits<invoice> {
    static constexpr auto key = &invoice::number;
    static constexpr auto version = &invoice::changed;
    static constexpr auto content = &invoice::state; // Tells two edits in one second apart.
};
// [/row]

namespace {

/// Stands for a vendor's SDK, or a database query with OFFSET and LIMIT.
struct ledger {
    std::vector<invoice> invoices;

    /// The least recently changed come first.
    [[nodiscard]] std::vector<invoice> query(pagewalk::instant since, std::size_t skip,
                                             std::size_t most) const {
        std::vector<invoice> found;
        for (const invoice& each : invoices) {
            if (each.changed >= since && found.size() < skip + most)
                found.push_back(each);
        }
        found.erase(found.begin(), found.begin() + static_cast<std::ptrdiff_t>(std::min(skip, found.size())));
        return found;
    }

    void pay(int number) {
        std::erase_if(invoices, [number](const invoice& each) { return each.number == number; });
        const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
        invoices.push_back({number, now, "paid"});
    }
};

} // namespace

int main() {
    ledger books;
    for (int number = 1; number <= 500; ++number)
        books.invoices.push_back(
            {number, std::chrono::sys_days(std::chrono::January / 1 / 2020) + number * 1h, "open"});

    // [source]
    const auto fetch = [&books](const pagewalk::position& at) { // Returns a std::vector<invoice>.
        return books.query(at.since ? at.since.time() : pagewalk::instant::min(), at.offset, at.size);
    };
    const auto invoices = pagewalk::source<pagewalk::order::oldest_first>(
        fetch, pagewalk::by_offset({.size = 50}), {.stream = {.api = "ledger", .resource = "invoices"}});

    for (const invoice& each : pagewalk::rows(invoices) | pagewalk::limit(3))
        std::cout << each.number << ' ' << each.state << '\n';

    const auto changes = pagewalk::changes(invoices, pagewalk::newest_seen());
    pagewalk::memory_store<invoice> mirror;
    const pagewalk::report first = pagewalk::sync(changes, mirror); // All 500.
    books.pay(7);
    const pagewalk::report second = pagewalk::sync(changes, mirror); // Only invoice 7.
    // [/source]

    std::cout << first.written << " invoices, then " << second.written << '\n';
    const bool paid = mirror.find(changes.stream(), "7").value_or(invoice{}).state == "paid";
    return first.written == 500 && second.written == 1 && paid ? 0 : 1;
}
