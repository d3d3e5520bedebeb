#pragma once

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/cursor/page_size.hpp>
#include <pagewalk/cursor/print_set.hpp>
#include <pagewalk/cursor/window_geometry.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// Pages by position without gaps.
///
/// A row that leaves the part already read pulls an unread one behind the reader. So each window starts a
/// little before the end of the last, and counts only if it begins the list or holds an unchanged row of an
/// earlier window: every unchanged row before that one has been read, and the window holds those after it.
/// Otherwise the list slid further than the overlap, and the walk steps back. Rows are compared by
/// membership, never by the order of their keys, which follows the server's collation.
class overlap {
public:
    overlap(bool numbered, std::uint64_t size, std::optional<std::uint64_t> rows, unsigned patience)
        : geometry_(numbered, size), overlap_(rows), patience_(patience) {
        if (size == 0)
            fail(error_kind::bad_setting, {"a page `size` must be at least 1"});
    }

    void start(position& at) {
        seen_.clear();
        walk_ = {.anchors = at.anchors, .counting = at.offset == 0};
        if (at.offset == 0)
            geometry_.aim(at, 0, 0);
        else
            geometry_.settle(at.size = at.size > 0 ? at.size : geometry_.size());
        walk_.trusted_start = at.offset > 0 && at.anchors.empty();
    }

    [[gnu::noinline]] step advance(position& at, const page_info& page) {
        window got = geometry_.locate(at, page);
        const membership found = take_prints(page);
        note_total(page, got);
        if (walk_.second_look)
            return finish_second_look(at, page, got, found);
        if (got.offset > walk_.last.offset && got.rows > 0 && !walk_.prints.empty() && has_identity_ &&
            (keyed_ ? prints_.front() == walk_.prints.front() : prints_ == walk_.prints))
            return recheck_position(at, page, got);

        // Some servers answer a page past the end with the last one.
        const bool past_the_end = got.offset > 0 && total_ && got.offset >= *total_;
        const bool trusted = !proving() || std::exchange(walk_.trusted_start, false);
        const bool expected_gap = std::exchange(walk_.expect_gap, false);
        if (got.offset == 0 || trusted || (found.known > 0 && !past_the_end)) {
            if (got.offset > 0 && trusted)
                doubt("the pages do not overlap, so rows that moved between two requests may be missing");
            return accept(at, page, got, found);
        }
        return expected_gap ? hold(at, page, got) : step_back(at, got);
    }

    /// Takes a 404 after the first page for an empty one, and learns a size that the server refuses.
    [[gnu::cold]] std::optional<step> recover(position& at, const error_details& fault, bool size_refused) {
        if (size_refused) {
            geometry_.limit(smaller_size(at.size, fault));
            geometry_.aim(at, at.offset, at.offset);
            return step{.discard = true};
        }
        if (fault.status == 404 && at.offset > 0)
            return advance(at, page_info{});
        return std::nullopt;
    }

private:
    struct membership {
        std::size_t known = 0; // Rows of earlier windows.
        bool ends_new = false; // The last row is not one of them.
    };

    /// A window with no overlap, which counts only once the one before it has been read again.
    struct held_window {
        window place;
        std::vector<std::uint64_t> prints;
        bool last;
    };

    /// What starting again from the top forgets.
    struct walk_state {
        std::vector<std::uint64_t> anchors{}; // From the walk that this one resumes.
        bool counting = true; // The walk began at the top, so `distinct` can be held against the total.
        bool trusted_start = false;
        window last{}; // The last accepted window, and its prints.
        std::vector<std::uint64_t> prints{};
        std::uint64_t distinct = 0;
        std::optional<std::uint64_t> first_total{};
        std::uint64_t last_total = 0;
        std::uint64_t lowest_total = UINT64_MAX;
        bool total_moved = false;
        bool total_wrong = false;
        version first_newest{};
        std::uint64_t first_key = 0;
        std::optional<held_window> held{};
        bool expect_gap = false;
        std::optional<window> second_look{}; // The window that seemed to end the list.
        unsigned misses = 0;
        unsigned stalls = 0;
        unsigned echoes = 0;
        unsigned dry = 0;
        unsigned restarts = 0;
        unsigned rewritten = 0;
    };

    [[nodiscard]] bool proving() const { return overlap_ != 0U && keyed_; }

    void doubt(std::string_view reason) { reason_ = reason_.empty() ? reason : reason_; }

    [[nodiscard]] step verdict(step made) const {
        made.known = reason_.empty() ? completeness::proven : completeness::unproven;
        made.reason = reason_;
        return made;
    }

    /// A print stands for a row at its place in the order. A version fixes that place; without one, only
    /// unchanged content does.
    membership take_prints(const page_info& page) {
        membership found;
        prints_.clear();
        seen_.reserve(page.rows.size() * 4);
        for (const row_id& id : page.rows) {
            const std::uint64_t place = id.version ? id.version.hash() : id.content;
            prints_.push_back(combine(hash_bytes(id.key), by_key_only_ ? 0 : place));
            found.ends_new = !seen_.contains(prints_.back());
            if (found.ends_new && !walk_.anchors.empty())
                found.ends_new = std::find(walk_.anchors.begin(), walk_.anchors.end(), fingerprint(id)) ==
                                 walk_.anchors.end();
            found.known += found.ends_new ? 0 : 1;
        }
        if (!page.rows.empty()) {
            const row_id& first = page.rows.front();
            keyed_ = !first.key.empty();
            placed_ = first.version || first.content != 0;
            has_identity_ = keyed_ || placed_;
            if (!keyed_) // Rows without a key may be equal.
                found = {.ends_new = true};
        }
        return found;
    }

    void note_total(const page_info& page, const window& got) {
        if (page.total && got.rows == got.size && got.end() > *page.total)
            walk_.total_wrong = true;
        total_ = walk_.total_wrong ? std::nullopt : page.total;
        if (total_) {
            walk_.first_total = walk_.first_total.value_or(*total_);
            walk_.total_moved = walk_.total_moved || total_ != walk_.first_total;
        }
    }

    /// Whether fewer than `rows` distinct rows were seen in a list whose length never changed.
    [[nodiscard]] bool short_of(std::uint64_t rows) const {
        return walk_.first_total && walk_.counting && !walk_.total_moved && !walk_.total_wrong &&
               walk_.distinct < rows;
    }

    [[nodiscard]] bool ends_list(const position& at, const page_info& page, const window& got) const {
        if (const auto more = says_more(page))
            return !*more;
        if (total_)
            return got.end() >= *total_;
        if (page.pages && geometry_.numbered())
            return at.page >= *page.pages;
        // A short page may only be the server's own limit, unless it has given more before.
        return got.rows < got.size && (page.size || got.rows < geometry_.longest() ||
                                       (geometry_.longest() == 0 && got.rows < 2) || got.rows == 0);
    }

    void stall() {
        if (++walk_.stalls > patience_ || walk_.restarts > patience_) {
            fail(error_kind::no_progress,
                 {"the walk gets no further (`patience`): the list moves faster than it can be read, or the "
                  "server "
                  "does not page as described. An `until` filter pins a list that grows at the front"});
        }
    }

    /// The same rows at a later offset prove nothing. Either the list slid by exactly that much, and the
    /// earlier offset now gives other rows, or the server ignores the position.
    /// With page numbers, a size that was cut since the first page also brings a window back.
    step recheck_position(position& at, const page_info& page, const window& got) {
        if (geometry_.numbered() && got.rows < std::min(got.size, geometry_.size()) &&
            !ends_list(at, page, got)) {
            geometry_.settle(got.rows);
        } else if (++walk_.echoes >= 3) {
            fail(error_kind::broken_contract,
                 {"the server ignores the position: it gives the same rows for every ",
                  geometry_.numbered() ? "page" : "offset",
                  "; check the parameter's name. If it repeats its last page, declare `total` or `more`"});
        }
        stall();
        walk_.held.reset();
        walk_.expect_gap = false;
        geometry_.ask(at, walk_.last);
        return verdict({.discard = true, .stalled = true});
    }

    step step_back(position& at, const window& got) {
        stall();
        walk_.held.reset();
        const std::uint64_t size = geometry_.size();
        if (walk_.misses++ == 0)
            widened_ = std::min(wanted_overlap() * 3, size);
        // Half a window first, or what the list has shrunk by, then whole ones, then twice as far each time.
        const std::uint64_t shrunk =
            walk_.last_total - std::min(walk_.last_total, total_.value_or(UINT64_MAX));
        const std::uint64_t back = walk_.misses == 1 ? std::max((size + 1) / 2, shrunk)
                                                     : size << std::min(std::max(walk_.misses, 4U) - 4, 24U);
        const std::uint64_t start = got.offset - std::min(got.offset, back);
        geometry_.aim_back(at, std::min(start, std::max<std::uint64_t>(total_.value_or(UINT64_MAX), 1) - 1));
        return verdict({.discard = true, .stalled = true});
    }

    /// No window straddles this edge. The rows are handed over, and the window before is read again.
    step hold(position& at, const page_info& page, const window& got) {
        walk_.held = {got, prints_, ends_list(at, page, got)};
        geometry_.ask(at, walk_.last);
        return verdict({.gap_free = false});
    }

    [[nodiscard]] std::uint64_t wanted_overlap() const {
        const std::uint64_t size = geometry_.size();
        return std::max<std::uint64_t>(1,
                                       std::min(std::max(overlap_.value_or(size / 50), widened_), size / 2));
    }

    /// The list begins with rows that were never seen: all that was read may have gone, or been pushed far
    /// on.
    bool restart(const page_info& page) {
        const bool shrank = total_ && *total_ < walk_.lowest_total;
        walk_.restarts += shrank ? 0 : 1;
        walk_.distinct = 0;
        walk_.counting = true;
        walk_.anchors.clear();
        seen_.clear();
        if (!page.rows.empty() && !page.rows.front().version &&
            hash_bytes(page.rows.front().key) == walk_.first_key && ++walk_.rewritten >= 2) {
            by_key_only_ = true;
            doubt("the rows' content differs on every read, so pages were joined by key alone; declare a "
                  "version");
            take_prints(page);
        }
        return shrank;
    }

    void check_order_is_stable(std::size_t known) {
        auto reached = walk_.prints.begin();
        for (auto print = prints_.begin(); known > 0 && print != prints_.end(); ++print) {
            if (!seen_.contains(*print))
                continue;
            --known;
            if (const auto later = std::find(reached, walk_.prints.end(), *print);
                later != walk_.prints.end())
                reached = later;
            else if (std::find(walk_.prints.begin(), reached, *print) != reached)
                doubt("unchanged rows changed their order between requests; sort by something unique");
        }
    }

    void remember(const std::vector<std::uint64_t>& prints) {
        for (const std::uint64_t print : prints) {
            walk_.distinct += keyed_ && seen_.contains(print) ? 0U : 1U;
            seen_.insert(print);
        }
    }

    /// Whether the held window joins the one just read.
    bool joins_held(const held_window& held) {
        if (std::find_first_of(prints_.begin(), prints_.end(), held.prints.begin(), held.prints.end()) !=
            prints_.end())
            return true;
        if (prints_.empty() || walk_.prints.empty() || prints_.back() != walk_.prints.back())
            return false;
        doubt("no page size overlaps every page edge, so some were checked only by reading the page before "
              "again");
        return true;
    }

    step accept(position& at, const page_info& page, window got, const membership& found) {
        const bool first = walk_.last.size == 0 && walk_.anchors.empty();
        bool progress = found.ends_new || first;
        if (!first && got.offset == 0 && found.known == 0)
            progress = restart(page);
        if (got.offset == 0 && (first || found.known == 0))
            note_front(page);
        if (got.offset > 0 && !placed_)
            doubt("the rows have neither a version nor content, so pages were joined by key alone");
        check_order_is_stable(found.known);
        remember(prints_);
        walk_.misses = 0;
        walk_.last_total = total_.value_or(0);
        walk_.lowest_total = std::min(walk_.lowest_total, total_.value_or(UINT64_MAX));
        if (!prints_.empty() && !walk_.prints.empty() && prints_.front() != walk_.prints.front())
            walk_.echoes = 0;

        bool last = ends_list(at, page, got);
        // A list cannot end before the last row read, unless that row has gone or the window lies elsewhere.
        const bool ends_early = got.offset > 0 && !found.ends_new && !prints_.empty() &&
                                !walk_.prints.empty() && prints_.back() != walk_.prints.back();
        const bool catching_up =
            !prints_.empty() && got.offset > walk_.last.offset && ends_early &&
            std::find(walk_.prints.begin(), walk_.prints.end(), prints_.back()) == walk_.prints.end();
        if (!last && got.rows > 0 && got.rows < got.size &&
            (got.offset == 0 || got.rows > geometry_.longest())) {
            geometry_.settle(got.rows);
            got.size = got.offset == 0 ? got.rows : got.size;
        }
        geometry_.confirm(got);
        walk_.dry = !last && !found.ends_new && got.rows < got.size && !says_more(page) ? walk_.dry + 1 : 0;

        if (auto held = std::exchange(walk_.held, std::nullopt); held && !last && joins_held(*held)) {
            remember(held->prints);
            last = held->last;
            if (!held->prints.empty()) {
                progress = true;
                got = held->place;
                prints_.swap(held->prints);
            } else {
                walk_.dry += last ? 0 : 2;
            }
        }
        walk_.last = got;
        walk_.prints.swap(prints_);
        if (progress)
            walk_.stalls = 0;

        if (last || walk_.dry >= 2) {
            const bool lacks_rows = !last || short_of(walk_.first_total.value_or(0));
            if (!lacks_rows && !(ends_early && geometry_.numbered() && got.rows < got.size))
                return verdict({.last = true, .remaining = 0});
            walk_.second_look = got;
            geometry_.aim(at, 0, 0);
            return verdict({.gap_free = false, .missing = lacks_rows});
        }
        if (!progress && !catching_up)
            stall();
        aim_on(at, got);
        return verdict({.stalled = !progress,
                        .missing = proving() && short_of(got.end()),
                        .remaining = total_ ? *total_ - std::min(*total_, got.end()) : page.remaining});
    }

    void note_front(const page_info& page) {
        for (const row_id& id : page.rows)
            walk_.first_newest = std::max(walk_.first_newest, id.version);
        walk_.first_key = page.rows.empty() ? 0 : hash_bytes(page.rows.front().key);
    }

    void aim_on(position& at, const window& got) {
        if (got.rows == 0 && (proving() || !geometry_.numbered()))
            return;
        if (proving()) {
            const std::uint64_t end = got.end();
            const std::uint64_t wide = std::min(wanted_overlap(), std::max<std::uint64_t>(got.rows / 2, 1));
            if (got.rows > 1 && (geometry_.aim(at, end - wide, end) || geometry_.aim(at, end - 1, end)))
                return;
            walk_.expect_gap = true;
        }
        geometry_.aim_after(at, got);
    }

    /// The end came with rows unaccounted for. The front of the list tells why: the server has cut the size,
    /// edited rows have jumped there, or rows really were passed over.
    step finish_second_look(position& at, const page_info& page, const window& got, const membership& found) {
        const window ending = *std::exchange(walk_.second_look, std::nullopt);
        const bool dry = std::exchange(walk_.dry, 0) >= 2;
        if (got.rows == ending.rows && got.rows > 0 && got.rows < geometry_.longest() && total_ != got.rows) {
            geometry_.settle(got.rows);
            return accept(at, page, {0, got.rows, got.rows}, found);
        }
        const std::uint64_t total = walk_.first_total.value_or(0);
        if (!dry && walk_.distinct >= total)
            return verdict({.last = true, .remaining = 0});
        const auto edited = static_cast<std::uint64_t>(
            std::count_if(page.rows.begin(), page.rows.end(),
                          [this](const row_id& id) { return id.version > walk_.first_newest; }));
        if (!dry &&
            (walk_.total_moved || (edited > 0 && edited >= std::min(total - walk_.distinct, got.rows))))
            return verdict({.last = true, .remaining = 0});
        reason_ = "the list gave fewer rows than its total: tied rows change their order, or the server "
                  "holds rows back";
        const std::uint64_t unseen = got.rows - found.known;
        const bool explained =
            !dry && unseen > 0 && (!walk_.first_newest || walk_.distinct + unseen >= total);
        return verdict({.last = true, .missing = !explained});
    }

    window_geometry geometry_;
    std::optional<std::uint64_t> overlap_; // As set.
    std::uint64_t widened_ = 0;            // After the list slid further than that.
    unsigned patience_;
    print_set seen_;
    std::vector<std::uint64_t> prints_;  // Of the window in hand...
    std::optional<std::uint64_t> total_; // ...and its total, if that can be believed.
    walk_state walk_;
    std::string_view reason_;
    bool keyed_ = true;
    bool placed_ = true;
    bool has_identity_ = true;
    bool by_key_only_ = false;
};

} // namespace pagewalk::detail
