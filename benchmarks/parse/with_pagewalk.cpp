#include "contenders.hpp"

#include <pagewalk/pagewalk.hpp>

#include <benchmark/benchmark.h>

namespace bench {

namespace {

pagewalk::http_source changes_in(const corpus& input) {
    const pagewalk::api api(
        [&input, next = std::size_t{0}](const pagewalk::request&, pagewalk::response& out) mutable {
            out.body.assign(input.pages[next++]);
        },
        {.base_url = "https://bench.example"});
    return pagewalk::changes(api.list({.path = "rows", .rows = "/items"},
                                      pagewalk::by_token({.next = "/next", .param = "cursor"}),
                                      pagewalk::timestamp("/updatedAt")),
                             pagewalk::newest_seen());
}

} // namespace

std::size_t with_pagewalk(const corpus& input) {
    std::size_t count = 0;
    for (const pagewalk::row& row :
         pagewalk::rows(changes_in(input), {.remember = input.settings.remember}) | pagewalk::dedupe) {
        benchmark::DoNotOptimize(row.key());
        benchmark::DoNotOptimize(row.version());
        ++count;
    }
    return count;
}

std::size_t pagewalk_fields(const corpus& input) {
    using pagewalk::member;
    const pagewalk::mapping to_employee{
        member("/id", &employee::id),         member("/name", &employee::name),
        member("/email", &employee::email),   member("/number", &employee::number),
        member("/salary", &employee::salary), member("/active", &employee::active),
        member("/unit/id", &employee::unit),  member("/address/city", &employee::city)};
    std::size_t total = 0;
    for (employee each : pagewalk::rows(changes_in(input)) | pagewalk::as(to_employee)) {
        benchmark::DoNotOptimize(each);
        total += each.sum();
    }
    return total;
}

} // namespace bench
