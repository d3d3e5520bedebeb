#pragma once

#include "support/check.hpp"

#include <pagewalk/describe/description.hpp>

#include <algorithm>
#include <compare>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <random>
#include <string>
#include <vector>

// A list that answers by what it is asked, in several ways of paging at once.
namespace shop_support {

using namespace check;

inline std::optional<std::string> param_of(const pagewalk::request& question, std::string_view name) {
    return pagewalk::testing::query_value(question, name);
}

inline std::size_t number(const pagewalk::request& question, std::string_view name, std::size_t otherwise) {
    const auto text = param_of(question, name);
    return text ? pagewalk::detail::to_integer<std::size_t>(*text).value_or(otherwise) : otherwise;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
    const std::size_t at = text.find(from);
    REQUIRE_MESSAGE(at != std::string::npos, from);
    return text.replace(at, from.size(), to);
}

/// A description of one list, `items`.
inline std::string with_list(const std::string& list, const std::string& api = "") {
    return R"({"api": {"base_url": ")" + base_url + '"' + api + R"(}, "lists": {"items": {)" + list + "}}}";
}

struct shop {
    struct item {
        std::size_t id;
        pagewalk::instant created;
        pagewalk::instant updated;
    };

    explicit shop(std::size_t count) {
        while (items.size() < count)
            insert();
        for (std::size_t i = 0; i < count; i += 7)
            items[i].updated = tick();
    }

    pagewalk::instant tick() { return now = now + 1min; }
    void insert() {
        tick();
        items.push_back({next_id++, now, now});
    }
    /// Mostly near the ends, where `check` looks.
    item& any() {
        const std::size_t depth =
            chance() % std::min<std::size_t>(items.size(), chance() % 3 == 0 ? items.size() : 20);
        return items[chance() % 2 == 0 ? depth : items.size() - 1 - depth];
    }

    [[nodiscard]] std::string spelled(pagewalk::instant time) const {
        return compares_text ? time.to_string().substr(0, 19).replace(10, 1, " ") : time.to_string();
    }

    /// Keeps the items whose `time` compares with the parameter `name` as one of `kept`.
    void filter(std::vector<item>& all, const pagewalk::request& question, const char* name,
                pagewalk::instant item::* time, std::initializer_list<std::strong_ordering> kept) const {
        const auto text = param_of(question, name);
        if (!text)
            return;
        const auto bound =
            compares_text ? pagewalk::instant() : pagewalk::parse_instant(*text, {.zone = 0min}) + zone_error;
        std::erase_if(all, [&](const item& each) {
            const auto order = compares_text ? spelled(each.*time) <=> *text : each.*time <=> bound;
            return std::find(kept.begin(), kept.end(), order) == kept.end();
        });
    }

    pagewalk::response operator()(const pagewalk::request& question) {
        ++requests;
        for (std::size_t i = 0; i < writes; ++i) {
            if (const auto kind = chance() % 4; kind == 0)
                insert();
            else if (kind == 1)
                items.erase(items.begin() + (&any() - items.data()));
            else
                any().updated = tick();
        }
        using order = std::strong_ordering;
        std::vector<item> all = items;
        filter(all, question, "since", &item::updated, {order::equal, order::greater});
        filter(all, question, "created_since", &item::created, {order::equal, order::greater});
        filter(all, question, "until", &item::updated, {order::less, order::equal});
        filter(all, question, "later_than", &item::updated, {order::greater});
        if (param_of(question, "sort") == "updated")
            std::sort(all.begin(), all.end(), [](const item& a, const item& b) {
                return std::pair(a.updated, a.id) < std::pair(b.updated, b.id);
            });
        const std::size_t total = all.size();
        if (const std::size_t after = number(question, "after", 0); after > 0)
            std::erase_if(all, [after](const item& each) { return each.id <= after; });
        const std::size_t size = std::min(number(question, size_param, 20), largest);
        const std::size_t page =
            std::max<std::size_t>(number(question, "page", first_page), first_page) - first_page;
        const std::size_t start = std::min(all.size(), number(question, "offset", page * size));
        const std::size_t end = std::min(all.size(), start + size);
        std::string rows;
        for (std::size_t i = start; i < end; ++i) {
            rows += pagewalk::detail::cat({i == start ? "" : ",", R"({"id":)", all[i].id, R"(,"kind":)",
                                           all[i].id % 2, R"(,"shelf":)", all[i].id % 150, R"(,"link":"s)",
                                           signs ? requests : 0, R"(","created":")", spelled(all[i].created),
                                           R"(","updated":")", spelled(all[i].updated), R"("})"});
        }
        const bool more = end < all.size();
        pagewalk::headers lines{{"Date", "Wed, 01 Jan 2031 00:00:00 GMT"}};
        if (more && links)
            lines.add("Link", pagewalk::detail::cat({"<?page=", page + first_page + 1, "&", size_param, "=",
                                                     size, ">; rel=next"}));
        return ok(pagewalk::detail::cat(
                      {R"({"shop":"main","tags":["a"],"total":)", total, R"(,"shown":)", end - start,
                       R"(,"newest":)", next_id + 500, R"(,"open":false,"more":)", more ? "true" : "false",
                       more && tokens ? R"(,"next":")" + std::to_string(all[end - 1].id) + '"' : "",
                       R"(,"items":[)", rows, "]}"}),
                  lines);
    }

    std::vector<item> items;
    std::size_t next_id = 1;
    pagewalk::instant now = pagewalk::parse_instant("2030-01-01T00:00:00Z");
    std::size_t requests = 0;
    std::minstd_rand chance{1}; // NOLINT(bugprone-random-generator-seed): a failure must repeat
    std::size_t writes = 0;     ///< Before each request.
    std::size_t largest = 1000;
    std::size_t first_page = 1;
    std::string size_param = "limit";
    pagewalk::duration zone_error{};
    bool compares_text = false;
    bool signs = false; ///< A field differs on every read.
    bool links = false;
    bool tokens = true;
};

} // namespace shop_support
