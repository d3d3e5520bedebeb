#pragma once

#include <pagewalk/core/version.hpp>
#include <pagewalk/detail/base/record.hpp>
#include <pagewalk/detail/time/bound_spelling.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk {

namespace detail {

inline constexpr std::size_t most_anchors = 64;

/// What lets a resumed walk prove that it joins the earlier one, and skip what that one handed over.
struct position_notes {
    std::vector<std::uint64_t> anchors{};    ///< The `fingerprint` of each of the last rows read...
    std::vector<std::uint64_t> identities{}; ///< ...and its `identity`.
    std::uint64_t passed = 0;                ///< Leading rows of this page that were handed over...
    std::uint64_t passed_hash = 0;           ///< ...and are skipped if they still hash to this.
    std::vector<std::uint64_t> handed{};     ///< The `identity` of the latest rows that were handed over.
    bool unproven = false;                   ///< Rows before this may have been missed.
    std::uint64_t largest = 0;               ///< The largest size to ask for; 0 if `position::size` is.
    bool fixed_size = false;                 ///< The server ignores the size.
    bound_spelling spelling{};               ///< Of `since` and `until`.
    std::vector<std::uint64_t> paging{};     ///< What else a shipped cursor has learned and counted.
    std::vector<version> earlier{};          ///< What `reanchor` can go back to.
    std::uint64_t ticket = 0;                ///< Names a reply that was read ahead. It is not stored.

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
        if (notes.spelling != detail::bound_spelling())
            out.add("bounds", notes.spelling.to_string());
        std::string earlier;
        for (const version& each : notes.earlier)
            earlier += each.to_string() + ',';
        out.add("since", since.to_string()).add("until", until.to_string()).add("earlier", earlier);
        out.add("anchors", joined(notes.anchors)).add("identities", joined(notes.identities));
        out.add("handed", joined(notes.handed)).add("paging", joined(notes.paging));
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
        at.notes.anchors = split(in, in.get("anchors"));
        // Format 1 has none of these.
        at.notes.identities = split(in, in.find("identities").value_or(""));
        at.notes.handed = split(in, in.find("handed").value_or(""));
        at.notes.paging = split(in, in.find("paging").value_or(""));
        at.notes.spelling =
            detail::bound_spelling::parse(in.find("bounds").value_or("")).value_or(detail::bound_spelling());
        const std::string earlier = in.find("earlier").value_or("");
        for (std::string_view rest = earlier; !rest.empty();)
            at.notes.earlier.push_back(detail::read_version(detail::take_until(rest, ',')));
        return at;
    }

    friend bool operator==(const position&, const position&) = default;

private:
    static constexpr unsigned format = 2;

    static std::string joined(const std::vector<std::uint64_t>& numbers) {
        std::string text;
        for (const std::uint64_t each : numbers) {
            const std::string digits = detail::to_hex(each);
            text += detail::cat(
                {std::string_view(digits).substr(each > 0 ? digits.find_first_not_of('0') : 15), ","});
        }
        return text;
    }

    static std::vector<std::uint64_t> split(const detail::record_reader& in, std::string_view text) {
        std::vector<std::uint64_t> numbers;
        while (!text.empty())
            numbers.push_back(in.number(detail::take_until(text, ','), 16));
        return numbers;
    }
};

} // namespace pagewalk
