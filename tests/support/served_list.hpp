#pragma once

#include "support/check.hpp"

#include <atomic>
#include <ranges>
#include <string>
#include <vector>

namespace check {

/// A list with a token cursor, whose pages hold these rows.
class served_list {
public:
    explicit served_list(const std::vector<std::string>& pages) {
        for (std::size_t i = 0; i < pages.size(); ++i)
            bodies_.push_back(R"({"rows":[)" + pages[i] + R"(],"next":)" +
                              (i + 1 < pages.size() ? std::to_string(i + 1) : "null") + "}");
    }

    pagewalk::response operator()(const pagewalk::request& question) {
        ++requests;
        const std::size_t page = std::stoul(pagewalk::testing::query_value(question, "at").value_or("0"));
        return page == closed_at ? pagewalk::response{.status = 403} : ok(bodies_.at(page));
    }

    auto source() {
        return pagewalk::api(*this, {.base_url = base_url})
            .list({.path = "rows", .rows = "/rows"},
                  pagewalk::by_durable_token({.next = "/next", .param = "at"}),
                  pagewalk::sequence("/v", {.keep_missing = true}));
    }

    std::atomic<std::size_t> requests = 0;
    std::size_t closed_at = SIZE_MAX;

private:
    std::vector<std::string> bodies_;
};

/// `"a b"` gives `{"id":"a"},{"id":"b"}`.
inline std::string with_ids(std::string_view ids) {
    std::string rows;
    for (const auto id : std::views::split(ids, ' '))
        rows += (rows.empty() ? R"({"id":")" : R"(,{"id":")") + std::string(id.begin(), id.end()) + "\"}";
    return rows;
}

inline served_list six_rows() {
    return served_list({with_ids("a b"), with_ids("c d"), with_ids("e f")});
}

} // namespace check
