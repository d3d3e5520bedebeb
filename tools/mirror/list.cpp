#include "arguments.hpp"
#include "console.hpp"
#include "described.hpp"
#include "verbs.hpp"

#include <pagewalk/http/curl.hpp>
#include <pagewalk/pagewalk.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace mirror {

namespace {

pagewalk::any_source<> list_at_url(const arguments& given) {
    const auto pointer = [&given](std::string_view name) {
        const auto text = given.find(name);
        return text ? pagewalk::field(*text) : pagewalk::field();
    };
    const pagewalk::api api(
        pagewalk::curl_transport(),
        {.base_url = given.rest().front(), .auth = pagewalk::bearer(token()), .headers = given.headers()});
    const pagewalk::endpoint where{.rows = given.find("--rows").value_or(""),
                                   .key = given.find("--key").value_or("/id"),
                                   .more = pointer("--more"),
                                   .total = pointer("--total")};
    const std::string paging = given.required("--paging");
    const pagewalk::param size_param = given.find("--size-param").value_or("");
    const std::uint64_t size = given.number("--size").value_or(100);
    if (size == 0)
        throw usage_error("--size must be at least 1");

    if (paging == "link" || paging == "next-url") {
        const pagewalk::field next =
            paging == "link" ? pagewalk::field() : given.find("--next").value_or("/next");
        return api.list(where, pagewalk::by_link({.next = next, .size_param = size_param, .size = size}));
    }
    if (paging == "token") {
        return api.list(where, pagewalk::by_token({.next = given.required("--next"),
                                                   .param = given.required("--param"),
                                                   .size_param = size_param,
                                                   .size = size}));
    }
    if (paging == "last-key") {
        return api.list(where, pagewalk::by_last_key({.param = given.required("--param"),
                                                      .last = given.find("--key").value_or("/id"),
                                                      .size_param = size_param,
                                                      .size = size}));
    }
    const pagewalk::position_settings numbers{
        .param = given.find("--param").value_or(""), .size_param = size_param, .size = size};
    if (paging == "offset")
        return api.list(where, pagewalk::by_offset(numbers));
    if (paging == "page")
        return api.list(where, pagewalk::by_page(numbers));
    if (paging == "single")
        return api.list(where, pagewalk::single_page());
    throw usage_error("--paging must be link, next-url, token, last-key, offset, page or single");
}

using ancestor_rows = std::vector<std::string_view>;

/// Calls `work` with each source of the list and the rows that it stands under, until that returns false.
bool each_source(const pagewalk::description& described, const std::string& name,
                 const pagewalk::options& settings,
                 const std::function<bool(const pagewalk::http_source&, const ancestor_rows&)>& work) {
    const auto under = [&](const ancestor_rows& above) {
        return std::ranges::all_of(described.sources(name, above),
                                   [&](const pagewalk::http_source& source) { return work(source, above); });
    };
    const std::string parent = described.parent(name);
    if (parent.empty())
        return under({});
    return each_source(
        described, parent, settings, [&](const pagewalk::http_source& parents, ancestor_rows line) {
            line.emplace_back();
            for (const pagewalk::row& row : pagewalk::rows(parents, settings) | pagewalk::dedupe) {
                line.back() = row.json();
                if (row.change() != pagewalk::change::removal && !under(line))
                    return false;
            }
            return true;
        });
}

} // namespace

int list(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given(words,
                          {"--paging", "--rows", "--key", "--next", "--more", "--total", "--param",
                           "--size-param", "--size", "--limit", "--header", "--concurrency", "--description",
                           "--resource", "--set"},
                          {"--trace"});
    if (!given.has("--description") &&
        (given.rest().size() != 1 || given.has("--resource") || given.has("--set")))
        throw usage_error("list takes one URL, or --description");
    console out(true);
    pagewalk::options settings = options_for(given, out, stop);
    settings.remember = 1'000'000;
    std::uint64_t left = given.number("--limit").value_or(SIZE_MAX);
    const auto print = [&](const pagewalk::any_source<>& source, const std::string& label) {
        auto rows = pagewalk::rows(source, settings) | pagewalk::dedupe | pagewalk::limit(left);
        std::uint64_t printed = 0;
        for (const pagewalk::row& row : rows) {
            out.print(row.json());
            ++printed;
        }
        pagewalk::report done = rows.report();
        done.rows = printed;
        out.summarise(done, label);
        return (left -= printed) > 0;
    };
    if (!given.has("--description")) {
        print(list_at_url(given), "");
        return 0;
    }
    refuse_beside_description(given, {"--paging", "--rows", "--key", "--next", "--more", "--total", "--param",
                                      "--size-param", "--size"});
    const pagewalk::description described = read_description(given);
    for (const std::string& name : named_lists(given, described)) {
        if (!each_source(described, name, settings,
                         [&](const pagewalk::http_source& source, const ancestor_rows&) {
                             return print(source, name + ": ");
                         }))
            break;
    }
    return 0;
}

} // namespace mirror
