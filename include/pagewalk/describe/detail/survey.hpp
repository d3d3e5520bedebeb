#pragma once

#include <pagewalk/describe/detail/clues.hpp>
#include <pagewalk/describe/detail/spec.hpp>
#include <pagewalk/describe/finding.hpp>

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What the tests of one `check` share. They obey one rule, since the list may be changing: a claim fails only
// on what a single reply shows, or on replies between which the rows concerned are shown not to have moved.
namespace pagewalk::detail::describing {

/// Pages read in turn from the top of the list.
struct pages_read {
    std::vector<sample> pages{};
    std::set<std::string> keys{};
    bool ended = false;
};

class survey {
public:
    /// All three must outlive it.
    survey(const list_spec& described, const http_source& source, const options& settings)
        : list(described), server(source, settings), first(server.fetch(top())) {}

    const list_spec& list;
    probe server;
    sample first;
    sample short_page{}; ///< The top of the list in a page of a few rows, if the server gives one.
    pages_read walked{};
    std::vector<finding> findings{};

    [[nodiscard]] position top() const { return {.size = list.cursor.size}; }
    [[nodiscard]] bool by_position() const {
        return list.cursor.kind == paging::page || list.cursor.kind == paging::offset;
    }
    [[nodiscard]] std::string cursor_setting(std::string_view name) const {
        return cat({list.cursor.place, ".", name});
    }

    /// The page that `before` pages of `size` rows lie in front of.
    [[nodiscard]] static position numbered(std::uint64_t before, std::uint64_t size) {
        return {.offset = before * size, .page = before + 1, .size = size};
    }

    /// The page after `got`, which a server that goes by position cut at `size` rows.
    [[nodiscard]] position after(const sample& got, std::uint64_t size) const {
        position at = by_position() ? numbered(got.at.page, size) : got.at;
        at.page = got.at.page + 1;
        at.token = got.facts.next;
        return at;
    }

    /// Reads on from `start` to the end, or until a dozen pages are read.
    pages_read read_from(sample start) {
        constexpr std::size_t most_pages = 12;
        const std::size_t size = start.rows.size();
        pages_read made;
        for (sample got = std::move(start);; got = server.fetch(after(made.pages.back(), size))) {
            const std::size_t known = made.keys.size();
            for (const seen_row& each : got.rows)
                made.keys.insert(each.key);
            const bool brings_rows = made.keys.size() > known;
            const bool always_next = by_position() || list.cursor.kind == paging::last_key;
            const bool stuck = always_next || got.facts.next == got.at.token;
            made.ended = list.cursor.kind == paging::single || got.facts.more == false ||
                         got.facts.remaining == 0U || (!by_position() && !got.facts.next) ||
                         (stuck && !brings_rows);
            if (!got.fault().empty()) {
                made.ended = by_position();
                return made;
            }
            made.pages.push_back(std::move(got));
            if (made.ended || made.pages.size() == most_pages)
                return made;
        }
    }

    void holds(std::string_view claim, std::string_view text) { add(claim, verdict::holds, text, {}); }
    void untested(std::string_view claim, std::string_view why) { add(claim, verdict::untested, why, {}); }
    void note(std::string_view text) { add({}, verdict::note, text, {}); }
    void fails(std::string_view claim, std::string_view setting, std::string_view text) {
        add(claim, verdict::fails, text, setting);
    }

    [[nodiscard]] bool failed(std::string_view claim) const {
        return std::any_of(findings.begin(), findings.end(), [claim](const finding& each) {
            return each.claim == claim && each.verdict == verdict::fails;
        });
    }

private:
    void add(std::string_view claim, verdict found, std::string_view text, std::string_view setting) {
        findings.push_back({std::string(claim), found, server.without_secrets(text), std::string(setting)});
    }
};

inline std::string row_name(const seen_row& which) {
    return cat({"row \"", excerpt(which.key, 40), "\""});
}

inline std::vector<std::string> keys_of(const sample& got) {
    std::vector<std::string> keys;
    keys.reserve(got.rows.size());
    for (const seen_row& each : got.rows)
        keys.push_back(each.key);
    return keys;
}

/// How many rows of `got` are among the first `count` of `other`.
inline std::size_t shared_rows(const sample& got, const sample& other, std::size_t count = SIZE_MAX) {
    std::set<std::string> keys;
    for (std::size_t i = 0; i < std::min(count, other.rows.size()); ++i)
        keys.insert(other.rows[i].key);
    return static_cast<std::size_t>(std::count_if(
        got.rows.begin(), got.rows.end(), [&keys](const seen_row& each) { return keys.contains(each.key); }));
}

} // namespace pagewalk::detail::describing
