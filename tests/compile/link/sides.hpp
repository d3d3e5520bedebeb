#pragma once

// Every `.ipp`, so that a definition which is not inline fails to link.
#include <pagewalk/describe/draft.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/send/send.hpp>
#include <pagewalk/testing/make.hpp>

#include <cstdint>
#include <string>
#include <utility>

// simdjson's parser has another size and type in each of two files, and the linker keeps one copy of every
// inline function for both.

pagewalk::row_view<> tuned_begin();
std::int64_t tuned_finish(const pagewalk::row_view<>& numbers);

/// The numbers 1 to 300 on pages that grow, so that the parser must too. The first page has been read.
/// `static` gives each file a copy of its own.
static inline pagewalk::row_view<> begin_here() {
    auto serve = [next = 1, size = 10](const pagewalk::request& /*question*/) mutable {
        std::string items;
        for (const int end = next + size; next < end && next <= 300; ++next)
            items += R"(,{"id":)" + std::to_string(next) + R"(,"name":"caf\u00e9"})";
        size *= 2;
        const std::string token = next <= 300 ? std::to_string(1'000'000'000 + next) : "null";
        return pagewalk::response{.body = R"({"items":[)" + items.substr(1) + R"(],"next":)" + token + "}"};
    };
    const pagewalk::api counter(std::move(serve), {.base_url = "https://api.example"});
    auto numbers = pagewalk::rows(counter.list({.path = "numbers", .rows = "/items"},
                                               pagewalk::by_token({.next = "/next", .param = "from"})));
    static_cast<void>(*numbers.begin());
    return numbers;
}

static inline std::int64_t finish_here(const pagewalk::row_view<>& numbers) {
    std::int64_t sum = 0;
    for (const pagewalk::row& each : numbers)
        sum += each.get<std::string>("/name") == "café" ? each.get<std::int64_t>("/id") : 0;
    return sum;
}
