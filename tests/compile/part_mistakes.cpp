// Cursors and policies whose optional members nearly fit. Each mistake stands after the code that it differs
// from. See check_mistakes.py.

#include <pagewalk/source/changes.hpp>
#include <pagewalk/source/function_source.hpp>

#include <optional>
#include <string>
#include <vector>

using namespace pagewalk;

#ifndef MISTAKE
#define MISTAKE 0
#endif

struct own_cursor {
    step advance(position&, const page_info&);

#if MISTAKE != 1
    void read(const reply&, page_facts&);
#elif MISTAKE == 1 // `read` would never be called
    void read(reply&, page_facts&) const;
#endif

#if MISTAKE != 2
    void write(const position&, request&);
#elif MISTAKE == 2 // `write` would never be called
    void write(position&, request&) const;
#endif

#if MISTAKE != 3
    void start(position&);
#elif MISTAKE == 3 // `start` would never be called
    void start();
#endif

#if MISTAKE != 4
    std::optional<step> recover(position&, const error_details&);
#elif MISTAKE == 4 // `recover` would never be called
    std::optional<step> recover(position&, error_details&);
#endif

#if MISTAKE != 5
    static constexpr bool rereads = true;
#elif MISTAKE == 5 // must be static constexpr
    bool rereads = true;
#endif
};

struct own_policy {
    static constexpr std::string_view name = "own";

    void start(const std::optional<std::string>&, position&);
    std::optional<std::string> advance(const page_info&, const progress&);

#if MISTAKE != 6
    void read(const reply&, page_facts&);
#elif MISTAKE == 6 // `read` would never be called
    void read(const reply&) const;
#endif

#if MISTAKE != 7
    static constexpr bool misses_no_change = true;
#elif MISTAKE == 7 // must be static constexpr
    bool misses_no_change = true;
#endif
};

std::vector<int> numbers(const position&);

void attempts() {
    changes(source(numbers, own_cursor()), own_policy());
}
