#pragma once

#include <pagewalk/source/api.hpp>
#include <pagewalk/testing/dialects.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace check {

struct item {
    std::string key;
    std::int64_t version = 0;
    std::uint64_t content = 0;
};

enum class past_end : std::uint8_t { empty_page, not_found, last_page };

/// The ways in which servers that page by position differ.
struct list_habits {
    pagewalk::order order = pagewalk::order::other; ///< Ties, and `other`, follow `paged_list::items`.
    std::uint64_t most = 1000;                      ///< A larger size is cut to this...
    bool refuses = false;                           ///< ...or refused.
    bool fixed = false;                             ///< The size is always `most`.
    check::past_end past_end = check::past_end::empty_page;
    bool exclusive = false;      ///< `since` leaves out its bound.
    std::int64_t since_step = 1; ///< `since` is rounded down to a multiple of this.
};

/// A transport that serves `items` by `page` or `offset`, `size`, `since` and `until`. A reply has every
/// end signal; the endpoint chooses which it reads.
struct paged_list {
    std::vector<item> items{};
    list_habits habits{};
    /// Called before each request is served, with its number from 1.
    std::function<void(std::size_t)> before{};
    std::vector<std::string> queries{};

    /// From `"A@1 B@2"`. Without `@` the version is 0.
    static std::vector<item> parse(std::string_view text) {
        std::vector<item> made;
        while (!text.empty()) {
            std::string_view word = pagewalk::detail::take_until(text, ' ');
            const std::string key(pagewalk::detail::take_until(word, '@'));
            made.push_back({key, pagewalk::detail::to_integer<std::int64_t>(word).value_or(0)});
        }
        return made;
    }

    /// The keys 1 to `count`, each at the version of its number unless `version` is given.
    static std::vector<item> numbered(std::int64_t count, std::optional<std::int64_t> version = {}) {
        std::vector<item> made;
        for (std::int64_t i = 1; i <= count; ++i)
            made.push_back({std::to_string(i), version.value_or(i)});
        return made;
    }

    /// Gives the row a new version and content, and puts it last. Adds it if there is none.
    void put(const std::string& key, std::int64_t version) {
        remove(key);
        items.push_back({key, version, queries.size() + 1});
    }

    void remove(const std::string& key) {
        std::erase_if(items, [&key](const item& each) { return each.key == key; });
    }

    pagewalk::response operator()(const pagewalk::request& question) {
        using pagewalk::detail::cat;
        queries.emplace_back(pagewalk::detail::url_parts(question.url).query.value_or(""));
        if (before)
            before(queries.size());
        const auto number = [&question](std::string_view name) {
            return pagewalk::detail::to_integer<std::int64_t>(
                pagewalk::testing::query_value(question, name).value_or(""));
        };
        const auto count = [&number](std::string_view name, std::uint64_t usual) {
            return static_cast<std::uint64_t>(number(name).value_or(usual));
        };
        const std::uint64_t asked = habits.fixed ? habits.most : count("size", habits.most);
        if (asked > habits.most && habits.refuses)
            return {.status = 400, .body = cat({R"({"message":"size must be at most )", habits.most, "\"}"})};
        const std::uint64_t size = std::min(asked, habits.most);
        const std::vector<const item*> all = select(number("since"), number("until"));
        std::uint64_t offset = count("offset", (count("page", 1) - 1) * size);
        if (offset > 0 && offset >= all.size() && habits.past_end == past_end::not_found)
            return {.status = 404, .body = R"({"detail":"no such page"})"};
        if (offset >= all.size() && habits.past_end == past_end::last_page)
            offset = all.empty() ? 0 : (all.size() - 1) / size * size;

        const std::uint64_t end = std::min<std::uint64_t>(offset + size, all.size());
        std::string rows;
        for (std::uint64_t i = offset; i < end; ++i) {
            rows += cat({i > offset ? "," : "", R"({"id":")", all[i]->key, R"(","v":)", all[i]->version,
                         R"(,"rev":)", all[i]->content, "}"});
        }
        return {.body = cat({R"({"rows":[)", rows, R"(],"total":)", all.size(), R"(,"size":)", size,
                             R"(,"pages":)", (all.size() + size - 1) / size, R"(,"remaining":)",
                             all.size() - end, R"(,"more":)", end < all.size() ? "true" : "false", "}"})};
    }

private:
    [[nodiscard]] std::vector<const item*> select(std::optional<std::int64_t> since,
                                                  std::optional<std::int64_t> until) const {
        const std::int64_t lowest =
            since ? (*since / habits.since_step * habits.since_step) + (habits.exclusive ? 1 : 0) : INT64_MIN;
        std::vector<const item*> all;
        for (const item& each : items) {
            if (each.version >= lowest && each.version <= until.value_or(INT64_MAX))
                all.push_back(&each);
        }
        if (habits.order != pagewalk::order::other)
            std::sort(all.begin(), all.end(), [](const item* a, const item* b) {
                return std::pair(a->version, a) < std::pair(b->version, b);
            });
        if (habits.order == pagewalk::order::newest_first)
            std::reverse(all.begin(), all.end());
        return all;
    }
};

} // namespace check
