#pragma once

#include <pagewalk/core/version.hpp>
#include <pagewalk/detail/base/record.hpp>
#include <pagewalk/detail/time/bound_spelling.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk {

namespace detail {

/// What lets a resumed walk prove that it joins the earlier one, and skip what that one handed over.
struct position_notes {
    std::vector<std::uint64_t> anchors{}; ///< Fingerprints of the last rows read.
    std::uint64_t passed = 0;             ///< Leading rows of this page that were handed over...
    std::uint64_t passed_hash = 0;        ///< ...and are skipped if they still hash to this.
    bool unproven = false;                ///< Rows before this may have been missed.
    // What a walk by position has learned of the server.
    std::uint64_t largest = 0; ///< The largest size to ask for; 0 if `position::size` is.
    bool fixed_size = false;   ///< The server ignores the size.
    bound_spelling spelling{}; ///< Of `since` and `until`.

    friend bool operator==(const position_notes&, const position_notes&) = default;
};

} // namespace detail

/// Which page to fetch. A cursor moves it, and a source reads the members that its cursor uses.
struct position {
    std::uint64_t offset = 0;           ///< How many rows lie before the page.
    std::uint64_t page = 1;             ///< The page number, from 1.
    std::uint64_t size = 0;             ///< How many rows to ask for; 0 leaves it to the server.
    std::optional<std::string> token{}; ///< An opaque cursor, a next URL, or a last key.
    version since{};                    ///< Only rows at or after this version, if set.
    version until{};                    ///< Only rows at or before this version, if set.
    std::optional<std::string> mark{};  ///< The sync token that this run starts from.

    detail::position_notes notes{}; ///< For pagewalk alone.

    /// One line of ASCII.
    [[nodiscard]] std::string to_string() const {
        detail::record_writer out("position", format);
        out.add("offset", offset).add("page", page).add("size", size);
        if (token)
            out.add("token", *token);
        if (mark)
            out.add("mark", *mark);
        if (notes.largest > 0)
            out.add("largest", notes.largest);
        if (notes.fixed_size)
            out.add("fixed", "1");
        if (notes.unproven)
            out.add("unproven", "1");
        std::string joined;
        for (const std::uint64_t anchor : notes.anchors)
            joined += detail::to_hex(anchor) + ',';
        out.add("since", since.to_string()).add("until", until.to_string()).add("anchors", joined);
        return out.add("passed", notes.passed).add("hash", detail::to_hex(notes.passed_hash)).finish();
    }

    /// Reads what `to_string` wrote. Throws `error_kind::bad_checkpoint` if it is damaged or too new.
    static position parse(std::string_view text, std::size_t longest = detail::longest_record) {
        const detail::record_reader in(text, "position", format, longest);
        position at{.offset = in.number(in.get("offset")),
                    .page = in.number(in.get("page")),
                    .size = in.number(in.get("size")),
                    .token = in.find("token"),
                    .since = detail::read_version(in.get("since")),
                    .until = detail::read_version(in.get("until")),
                    .mark = in.find("mark"),
                    .notes = {.passed = in.number(in.get("passed")),
                              .passed_hash = in.number(in.get("hash"), 16),
                              .unproven = in.find("unproven").has_value(),
                              .largest = in.number(in.find("largest").value_or("0")),
                              .fixed_size = in.find("fixed").has_value()}};
        const std::string joined = in.get("anchors");
        for (std::string_view rest = joined; !rest.empty();)
            at.notes.anchors.push_back(in.number(detail::take_until(rest, ','), 16));
        return at;
    }

    friend bool operator==(const position&, const position&) = default;

private:
    static constexpr unsigned format = 1;
};

} // namespace pagewalk
