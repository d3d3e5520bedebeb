#pragma once

#include "choices.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The ways in which a server bends the rules. The first value of each is the well-behaved one.
namespace hostile {

enum class paging : std::uint8_t {
    offset,
    page,
    token,
    link,
    last_key,
    page_link,     ///< `?page=2&size=20`
    bare_link,     ///< `?page=2`
    offset_link,   ///< `?offset=20&size=20`
    page_token,    ///< `2`
    relay_token,   ///< Base64 of `arrayconnection:19`
    sealed_offset, ///< An offset that cannot be told from a key.
    anchor_offset,
    anchor_page,
    anchor_token
};
enum class sorting : std::uint8_t { by_id, by_name, oldest_first, newest_first };
enum class hiding : std::uint8_t { none, some_rows, whole_page };
enum class signal : std::uint8_t {
    total,
    none,
    flag,
    pages,
    visible_total,
    first_total,
    stale_total,
    capped_total,
    estimated_total,
    page_length
};
enum class past_end : std::uint8_t { empty, status_400, status_404, status_416, last_page, first_page };
enum class sizing : std::uint8_t {
    any,
    cut,
    cut_with_echo,
    fixed,
    refused,
    menu,
    menu_refused,
    rounds_offset,
    refuses_offset
};
enum class capping : std::uint8_t {
    none,
    refused,
    silent,
    size_bounds_all,
    next_mistyped,
    declared_refusal,
    declared_cut,
    declared_span
};
enum class content : std::uint8_t { stable, all_differ, later_differ };
enum class stamping : std::uint8_t { exact, whole_seconds, shown_in_minutes, rounded, stale_index, none };
enum class filtering : std::uint8_t {
    instants,
    text_with_space,
    text_with_millis,
    exclusive,
    until_in_minutes,
    until_in_days
};
enum class ties : std::uint8_t { stable, unstable };
enum class replicas : std::uint8_t { none, lagging, cached };
enum class dating : std::uint8_t { right, missing, behind, ahead };

struct habits {
    hostile::paging paging{};
    hostile::sorting sorting{};
    std::array<std::uint64_t, 11> quirks{};
    std::uint64_t size = 0;  ///< What the client asks for.
    std::uint64_t limit = 0; ///< The server's own size, where it has one.
    bool with_until = true;
    bool plans_at_random = false; ///< The client's planner is replaced by one that does.
    std::uint64_t cap = 0;        ///< On results or on the total, where there is one.
    bool counts = false;          ///< Versions come from a counter, and not from a clock...
    bool commits_late = false;    ///< ...and up to three later ones show before an earlier one.

    static inline const std::array<std::vector<std::string_view>, 11> names{{
        {"", "hides_some", "hides_page"},
        {"", "no_signal", "flag", "pages", "visible_total", "first_total", "stale_total", "capped_total",
         "estimated_total", "total_is_page"},
        {"", "end_400", "end_404", "end_416", "end_last_page", "end_first_page"},
        {"", "size_cut", "size_echo", "size_fixed", "size_refused", "size_menu", "menu_refused",
         "rounds_offset", "refuses_offset"},
        {"", "cap_refused", "cap_silent", "size_bounds_all", "next_mistyped", "declared_refusal",
         "declared_cut", "declared_span"},
        {"", "all_differ", "later_differ"},
        {"", "whole_seconds", "minutes", "rounded", "stale_index", "no_version"},
        {"", "text_space", "text_millis", "exclusive", "until_minutes", "until_days"},
        {"", "unstable_ties"},
        {"", "lagging", "cached"},
        {"", "no_date", "date_behind", "date_ahead"},
    }};

    [[nodiscard]] bool is(hiding value) const { return has(0, value); }
    [[nodiscard]] bool is(signal value) const { return has(1, value); }
    [[nodiscard]] bool is(past_end value) const { return has(2, value); }
    [[nodiscard]] bool is(sizing value) const { return has(3, value); }
    [[nodiscard]] bool is(capping value) const { return has(4, value); }
    [[nodiscard]] bool is(content value) const { return has(5, value); }
    [[nodiscard]] bool is(stamping value) const { return has(6, value); }
    [[nodiscard]] bool is(filtering value) const { return has(7, value); }
    [[nodiscard]] bool is(ties value) const { return has(8, value); }
    [[nodiscard]] bool is(replicas value) const { return has(9, value); }
    [[nodiscard]] bool is(dating value) const { return has(10, value); }

    [[nodiscard]] bool declares_cap() const {
        return quirks[4] >= static_cast<std::uint64_t>(capping::declared_refusal);
    }
    /// A server that takes dates counts its span in days.
    [[nodiscard]] std::chrono::hours longest_span() const {
        return std::chrono::hours(is(filtering::until_in_days) ? 5 * 24 : 6);
    }
    [[nodiscard]] bool fixes_size() const {
        return is(sizing::fixed) || is(sizing::menu) || is(sizing::menu_refused);
    }
    [[nodiscard]] bool anchors() const { return paging >= paging::anchor_offset; }
    /// The client is told that the server takes a position.
    [[nodiscard]] bool by_position() const {
        return paging <= paging::page || paging == paging::anchor_offset || paging == paging::anchor_page;
    }
    /// It takes one, whatever the client is told.
    [[nodiscard]] bool takes_position() const {
        return by_position() || (paging >= paging::page_link && paging <= paging::sealed_offset);
    }
    [[nodiscard]] bool by_link() const {
        return paging == paging::link || (paging >= paging::page_link && paging <= paging::offset_link);
    }

    /// Draws a cursor, and an order that it works on.
    void choose_list(choices& choose) {
        paging = static_cast<hostile::paging>(choose.below(14));
        if (paging != paging::last_key)
            sorting = anchors() ? sorting::oldest_first : static_cast<hostile::sorting>(choose.below(4));
    }

    /// Keeps only the habits of a server that never misleads.
    void make_honest() {
        const auto keep = [this](std::size_t kind, auto... allowed) {
            quirks[kind] = (is(allowed) || ...) ? quirks[kind] : 0;
        };
        quirks[0] = quirks[4] = quirks[8] = quirks[9] = 0;
        keep(1, signal::none, signal::flag, signal::pages, signal::first_total);
        keep(2, past_end::status_404, past_end::status_416);
        keep(3, sizing::cut, sizing::cut_with_echo, sizing::fixed, sizing::refused, sizing::menu,
             sizing::menu_refused, sizing::refuses_offset);
        keep(6, stamping::whole_seconds, stamping::none);
        keep(7, filtering::exclusive, filtering::until_in_minutes);
        keep(10, dating::behind, dating::ahead); // With no `Date`, the client's clock is wrong too.
        paging = paging == paging::sealed_offset ? paging::token : paging;
    }

    /// Gives it a counter, and takes away the habits that need a clock.
    void count_versions(bool late) {
        counts = true;
        commits_late = late;
        quirks[6] = 0;
        quirks[7] = is(filtering::exclusive) ? quirks[7] : 0;
        if (is(capping::declared_span) || (declares_cap() && sorting < sorting::oldest_first))
            quirks[4] = 0;
    }

    /// Takes back what cannot be, such as a list sorted by a version that it does not have.
    void settle() {
        if (is(stamping::none) && anchors())
            quirks[6] = 0;
        if (is(capping::declared_span) && (is(filtering::text_with_space) || is(filtering::text_with_millis)))
            quirks[7] = 0; // To measure a range, a server must parse its bounds.
        if (declares_cap() && is(stamping::none))
            quirks[4] = 0;
        if (paging == paging::bare_link)
            quirks[3] = static_cast<std::uint64_t>(sizing::fixed);
        if (is(capping::size_bounds_all) || is(capping::next_mistyped))
            quirks[4] = paging == paging::token || paging == paging::link ? quirks[4] : 0;
    }

    [[nodiscard]] std::string to_string() const {
        constexpr std::array<std::string_view, 14> pagings{
            "offset",        "page",          "token",       "link",        "last_key",
            "page_link",     "bare_link",     "offset_link", "page_token",  "relay_token",
            "sealed_offset", "anchor_offset", "anchor_page", "anchor_token"};
        constexpr std::array<std::string_view, 4> sortings{"by_id", "by_name", "oldest_first",
                                                           "newest_first"};
        std::string text = std::string(pagings.at(static_cast<std::size_t>(paging))) + ' ' +
                           std::string(sortings.at(static_cast<std::size_t>(sorting)));
        for (std::size_t i = 0; i < quirks.size(); ++i)
            text += quirks[i] > 0 ? ' ' + std::string(names[i][quirks[i]]) : "";
        return text + " size=" + std::to_string(size) + " limit=" + std::to_string(limit) +
               " cap=" + std::to_string(cap) + (with_until ? "" : " no_until") + (counts ? " counts" : "") +
               (commits_late ? " commits_late" : "");
    }

private:
    template <class Quirk>
    [[nodiscard]] bool has(std::size_t kind, Quirk value) const {
        return quirks[kind] == static_cast<std::uint64_t>(value);
    }
};

} // namespace hostile
