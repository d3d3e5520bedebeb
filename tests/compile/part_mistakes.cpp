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
#if MISTAKE != 8
    step advance(position&, const page_info&);
#elif MISTAKE == 8 // would move a copy of its position
    step advance(position, const page_info&);
#endif

#if MISTAKE != 1 && MISTAKE != 9
    void read(const reply&, page_facts&);
#elif MISTAKE == 9 // would fill in a copy
    void read(const reply&, page_facts);
#elif MISTAKE == 1 // `read` would never be called
    void read(reply&, page_facts&) const;
#endif

#if MISTAKE != 2
    void write(const position&, request&);
#elif MISTAKE == 2 // `write` would never be called
    void write(position&, request&) const;
#endif

#if MISTAKE != 3 && MISTAKE != 10
    void start(position&);
#elif MISTAKE == 10 // would move a copy of its position
    void start(position);
#elif MISTAKE == 3  // `start` would never be called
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

#if MISTAKE != 11
    void start(const std::optional<std::string>&, position&);
#elif MISTAKE == 11 // would move a copy of the position
    void start(const std::optional<std::string>&, position);
#endif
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

struct typed_cursor {
    using position_type = int;
    step advance(int&, const page_info&);
    std::string save(const int&);
#if MISTAKE != 12
    int load(std::string_view);
#elif MISTAKE == 12 // needs both
    int load(int);
#endif
};

struct own_source {
    typed_cursor cursor();
    std::vector<int> fetch(const int&);
#if MISTAKE != 13
    static constexpr bool thread_safe = true;
#elif MISTAKE == 13 // must be a static constexpr bool
    bool thread_safe = true;
#endif
};

std::vector<int> numbers(const position&);

void attempts() {
    changes(source(numbers, own_cursor()), own_policy());
    changes(own_source(), own_policy());
}
