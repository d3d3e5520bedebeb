#include "contenders.hpp"

#include <pagewalk/pagewalk.hpp>

#include <cstdlib>

#include <benchmark/benchmark.h>

namespace bench {

namespace {

pagewalk::http_source changes_in(const corpus& input) {
    const pagewalk::api api(
        [&input, next = std::size_t{0}](const pagewalk::request&, pagewalk::response& out) mutable {
            out.body.assign(input.pages.at(next++));
        },
        {.base_url = "https://bench.example"});
    return pagewalk::changes(api.list({.path = "rows", .rows = "/items"},
                                      pagewalk::by_token({.next = "/next", .param = "cursor"}),
                                      pagewalk::timestamp("/updatedAt")),
                             pagewalk::newest_seen());
}

std::size_t number_after(std::string_view name, const std::string& url) {
    const std::size_t at = url.find(name);
    return at == std::string::npos ? 0 : std::strtoull(url.c_str() + at + name.size(), nullptr, 10);
}

template <class Cursor>
pagewalk::http_source changes_by_position(const corpus& input, const char* param) {
    const pagewalk::api api(
        [&input](const pagewalk::request& asked, pagewalk::response& out) {
            const std::size_t size = number_after("size=", asked.url);
            const std::size_t page = number_after("page=", asked.url);
            input.write_window(page > 0 ? (page - 1) * size : number_after("offset=", asked.url), size,
                               out.body);
        },
        {.base_url = "https://bench.example"});
    const Cursor cursor({.param = param, .size_param = "size", .size = input.settings.page_size});
    return pagewalk::changes(api.list({.path = "rows", .rows = "/items", .total = "/total"}, cursor,
                                      pagewalk::timestamp("/updatedAt")),
                             pagewalk::newest_seen());
}

std::size_t count_new(const pagewalk::http_source& source, const corpus& input) {
    std::size_t count = 0;
    for (const pagewalk::row& row :
         pagewalk::rows(source, {.remember = input.settings.remember}) | pagewalk::dedupe) {
        benchmark::DoNotOptimize(row.key());
        benchmark::DoNotOptimize(row.version());
        ++count;
    }
    return count;
}

} // namespace

std::size_t with_pagewalk(const corpus& input) {
    return count_new(changes_in(input), input);
}

std::size_t by_offset(const corpus& input) {
    return count_new(changes_by_position<pagewalk::by_offset>(input, "offset"), input);
}

std::size_t by_page(const corpus& input) {
    return count_new(changes_by_position<pagewalk::by_page>(input, "page"), input);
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
