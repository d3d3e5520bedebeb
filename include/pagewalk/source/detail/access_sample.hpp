#pragma once

// A checkpoint holds for the rows that its credential could see. So it keeps a few of them, and under another
// credential the top of the list is held against those before the mark is relied on.

#include <pagewalk/core/position.hpp>
#include <pagewalk/proof/order.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

struct access_sample {
    static constexpr std::size_t most_top = 48;
    static constexpr std::size_t most_recent = 16;

    std::uint32_t access = 0; ///< As in `page_notes`.
    version taken{};    ///< When the top was read, or the highest counter in it; nothing if it never was...
    version since{};    ///< ...and from which version.
    bool whole = false; ///< It was all of the list.
    std::vector<std::uint32_t> top{};
    std::vector<std::uint32_t> recent{}; ///< The last rows that were handed over.

    /// Twenty bits of the key, and twelve of the version.
    static std::uint32_t print_of(const row_id& id) {
        return (static_cast<std::uint32_t>(hash_bytes(id.key)) << 12U) |
               static_cast<std::uint32_t>(identity(0, id) >> 52U);
    }

    /// `now` is by the server's clock. Without that, the rows tell how far it had come.
    void take_top(const position& at, const page_info& page, std::optional<instant> now) {
        const version newest = check_order(page.rows, order::other, {}).newest;
        taken = newest.kind() == version_kind::integer ? newest
                                                       : now.value_or(newest ? newest.time() : instant());
        since = at.since;
        whole = page.rows.size() <= most_top && page.rows.size() < at.size &&
                page.total <= page.rows.size() && !page.next && page.more != true;
        top.clear();
        for (const row_id& id : page.rows.first(std::min(page.rows.size(), most_top)))
            top.push_back(print_of(id));
    }

    /// Whether the row has not changed since well before the top was read.
    [[nodiscard]] bool is_old(const row_id& id) const {
        return id.version && id.version.kind() == taken.kind() &&
               id.version < (taken.kind() == version_kind::time ? settled_before(taken.time()) : taken);
    }

    /// Takes a later page of the first load. An old row there shows that the top was only short.
    void take_rest(std::span<const row_id> rows) {
        whole = whole && std::none_of(rows.begin(), rows.end(), [&](const row_id& id) {
                    return is_old(id) && std::count(top.begin(), top.end(), print_of(id)) == 0;
                });
    }

    void take_recent(std::span<const row_id> rows) {
        for (const row_id& id : rows.last(std::min(rows.size(), most_recent))) {
            if (const std::uint32_t print = print_of(id);
                id.change != change::removal && std::count(recent.begin(), recent.end(), print) == 0)
                recent.push_back(print);
        }
        recent.erase(recent.begin(),
                     recent.end() - static_cast<std::ptrdiff_t>(std::min(recent.size(), most_recent)));
    }

    /// As a checkpoint stores it.
    [[nodiscard]] std::string to_string() const {
        std::string text = cat({access, ";", taken.to_string(), ";", since.to_string(), ";", whole ? 1 : 0});
        for (const auto* prints : {&top, &recent}) {
            text += ';';
            for (const std::uint32_t each : *prints)
                text += to_hex(each).substr(8);
        }
        return text;
    }

    static std::optional<access_sample> parse(std::string_view text) {
        const auto access = to_integer<std::uint32_t>(take_until(text, ';'));
        if (!access)
            return std::nullopt;
        access_sample made{*access, read_version(take_until(text, ';')), read_version(take_until(text, ';')),
                           take_until(text, ';') == "1"};
        for (auto* prints : {&made.top, &made.recent}) {
            for (std::string_view digits = take_until(text, ';'); digits.size() >= 8; digits.remove_prefix(8))
                prints->push_back(to_integer<std::uint32_t>(digits.substr(0, 8), 16).value_or(0));
        }
        return made;
    }
};

/// Reads the list from its top until it meets a row of the sample.
class access_check {
public:
    enum class outcome : std::uint8_t {
        open,
        same,    ///< The checkpoint holds.
        wider,   ///< There may be older rows that were never read.
        another, ///< It is another list altogether.
    };

    explicit access_check(access_sample saved) : saved_(std::move(saved)) {}

    PAGEWALK_COLD outcome take(std::span<const row_id> rows, bool last) {
        bool met = false;
        bool stranger = false; // Since the last row of the top.
        for (const row_id& id : rows) {
            const std::uint32_t print = access_sample::print_of(id);
            const auto same_key = [print](std::uint32_t each) { return each >> 12U == print >> 12U; };
            if (std::count(saved_.top.begin(), saved_.top.end(), print) > 0) {
                wider_ = wider_ || stranger;
                met = true;
            } else if (std::count(saved_.recent.begin(), saved_.recent.end(), print) > 0) {
                familiar_ = true;
            } else if (id.version.kind() == version_kind::time && !saved_.is_old(id)) {
                // It was edited. One such row may only share the bits of another's key.
                edited_ += std::any_of(saved_.top.begin(), saved_.top.end(), same_key) ? 1U : 0U;
                familiar_ = familiar_ || edited_ > saved_.top.size() / 16;
            } else {
                // Where its version does not tell, a row is old if it stands between two that are.
                stranger = stranger || saved_.is_old(id) || met;
                ++old_rows_;
                old_stranger_ = old_stranger_ || saved_.is_old(id);
            }
        }
        if (met)
            return wider_ || passed_strangers_ || (saved_.whole && old_stranger_) ? outcome::wider
                                                                                  : outcome::same;
        passed_strangers_ = old_stranger_;
        if (saved_.top.empty() || (familiar_ && (last || old_stranger_)))
            return outcome::wider;
        if (!last)
            return outcome::open;
        // A few rows of a longer list may all have gone since, and a few with a counter may all have changed.
        const bool is_few = std::max(saved_.top.size(), saved_.whole ? 0 : saved_.recent.size()) < 8;
        const bool may_be_new = saved_.taken.kind() == version_kind::integer && !old_stranger_;
        const bool is_telling =
            saved_.whole ? old_rows_ > 0 && !(may_be_new && is_few) : old_rows_ > 2 && !is_few;
        return is_telling ? outcome::another : outcome::wider;
    }

private:
    access_sample saved_;
    std::size_t edited_ = 0;
    std::size_t old_rows_ = 0;
    bool wider_ = false;
    bool familiar_ = false; // A row shows that it is the same list, whose top has gone.
    bool old_stranger_ = false;
    bool passed_strangers_ = false; // On an earlier page.
};

} // namespace pagewalk::detail
