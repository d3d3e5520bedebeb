#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

/// An `irregular` row has eight members that are each absent, a string or a number.
enum class shape : std::uint8_t { small, business, irregular, large, integer_keys };

enum class spelling : std::uint8_t {
    compact,
    pretty,
    reordered, ///< Each row has its members in an order of its own.
    escaped,   ///< The names of the key and the version have an escape.
};

struct corpus_settings {
    shape rows = shape::small;
    spelling text = spelling::compact;
    std::size_t count = 0;
    std::size_t page_size = 500;
    std::size_t remember = 16'384;     ///< What pagewalk does by default.
    std::size_t repeat_within = 5'000; ///< A duplicate repeats one of this many rows before it; 0 for none.
    std::uint64_t seed = 1;
};

/// Pages of `{"items":[...],"next":...}`. One row in ten repeats a recent one, unless none does.
struct corpus {
    explicit corpus(const corpus_settings& given);

    /// The page `{"items":[...],"total":...}` that holds `size` rows from the one at `offset` on.
    void write_window(std::size_t offset, std::size_t size, std::string& out) const;

    corpus_settings settings;
    std::vector<std::string> pages;
    std::vector<std::size_t> starts; ///< Where each row begins in its page.
    std::size_t distinct = 0;
    std::size_t bytes = 0;
};

/// Eight fields of a `business` row.
struct employee {
    std::string id;
    std::string name;
    std::string email;
    std::int64_t number = 0;
    double salary = 0;
    bool active = false;
    std::int64_t unit = 0;
    std::string city;

    /// Depends on every field, so that contenders can be held against each other.
    [[nodiscard]] std::size_t sum() const {
        return id.size() + name.size() + email.size() + city.size() +
               static_cast<std::size_t>(number + unit) + static_cast<std::size_t>(salary) + (active ? 1 : 0);
    }
};

} // namespace bench
