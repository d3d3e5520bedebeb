#pragma once

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/detail/paging/list_length.hpp>
#include <pagewalk/detail/paging/page_size.hpp>
#include <pagewalk/detail/paging/window_geometry.hpp>
#include <pagewalk/detail/paging/window_memory.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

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
        memory_.start(at.notes.anchors);
        length_ = {};
        walk_ = {.counting = at.offset == 0,
                 .trusted_start = at.offset > 0 && at.notes.anchors.empty(),
                 .just_resumed = memory_.resumed()};
        if (at.offset == 0)
            geometry_.aim(at, 0, 0);
        else
            geometry_.resume(at);
    }

    PAGEWALK_NOINLINE step advance(position& at, const page_info& page) {
        const window got = geometry_.locate(at, page);
        const membership found = memory_.look_at(page.rows);
        length_.note(page.total, got);
        if (walk_.second_look)
            return finish_second_look(at, page, got, found);

        // Some servers answer a page past the end with the last one.
        const bool past_the_end = got.offset > 0 && length_.now() && got.offset >= length_.now();
        const bool echo =
            got.offset > walk_.last.offset && memory_.begins_alike() && (!found.ends_new || !memory_.keyed());
        if (echo && !past_the_end && says_more(page).value_or(true))
            return recheck_position(at, page, got);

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
    PAGEWALK_COLD std::optional<step> recover(position& at, const error_details& fault, bool size_refused) {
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
    /// A window with no overlap, which counts only once the one before it has been read again.
    struct held_window {
        window place;
        window_memory::prints prints;
        bool last;
    };

    /// What starting again from the top forgets.
    struct walk_state {
        bool counting = true; // The walk began at the top, so its rows can be held against the total.
        bool trusted_start = false;
        bool just_resumed = false;
        window last{};               // The last accepted window.
        version first_newest{};      // Of the window that begins the list...
        std::uint64_t first_key = 0; // ...and its first key.
        std::optional<held_window> held{};
        bool expect_gap = false;
        std::optional<window> second_look{}; // The window that seemed to end the list.
        unsigned misses = 0;                 // Steps back in a row.
        unsigned stalls = 0;                 // Requests in a row that got no further.
        unsigned echoes = 0;                 // The same rows at a later offset.
        unsigned dry = 0;                    // Short windows with nothing new, where the total promises more.
        unsigned restarts = 0;               // The list began with rows never seen...
        unsigned rewritten = 0;              // ...under the same first key.
    };

    [[nodiscard]] bool proving() const { return overlap_ != 0U && memory_.keyed(); }

    void doubt(std::string_view reason) { reason_ = reason_.empty() ? reason : reason_; }

    [[nodiscard]] step verdict(step made) const {
        made.known = reason_.empty() ? completeness::proven : completeness::unproven;
        made.reason = reason_;
        made.missing = made.missing.value_or(false); // Each step judges afresh.
        return made;
    }

    /// Whether fewer than `rows` distinct rows were seen in a list whose length never changed.
    [[nodiscard]] bool short_of(std::uint64_t rows) const {
        return walk_.counting && length_.steady() && memory_.distinct() < rows;
    }

    [[nodiscard]] bool ends_list(const position& at, const page_info& page, const window& got) const {
        if (const auto more = says_more(page))
            return !*more;
        if (length_.now())
            return got.end() >= length_.now();
        if (page.pages && geometry_.numbered())
            return at.page >= *page.pages;
        // A short page may only be the server's own limit, unless it has given more before.
        return got.rows < got.size && (page.size || got.rows < geometry_.longest() ||
                                       (geometry_.longest() == 0 && got.rows < 2) || got.rows == 0);
    }

    void stall() {
        if (++walk_.stalls > patience_ || walk_.restarts > patience_) {
            fail(
                error_kind::no_progress,
                {"the walk gets no further (`patience`): the list moves faster than it can be read, or the "
                 "server does not page as described. An `until` filter pins a list that grows at the front"});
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
        if (std::exchange(walk_.just_resumed, false)) {
            // The earlier walk may have stopped at an edge that no window straddles.
            geometry_.ask(at, {got.offset - std::min(got.offset, got.size), got.size});
            return verdict({.discard = true, .stalled = true});
        }
        if (walk_.misses++ == 0)
            widened_ = std::min(wanted_overlap() * 3, size);
        // Half a window first, or what the list has shrunk by, then whole ones, then twice as far each time.
        const std::uint64_t back = walk_.misses == 1 ? std::max((size + 1) / 2, length_.shrunk())
                                                     : size << std::min(std::max(walk_.misses, 4U) - 4, 24U);
        geometry_.aim_back(at, length_.within(got.offset - std::min(got.offset, back)));
        return verdict({.discard = true, .stalled = true});
    }

    /// No window straddles this edge. The rows are handed over, and the window before is read again.
    step hold(position& at, const page_info& page, const window& got) {
        walk_.held = {got, memory_.current(), ends_list(at, page, got)};
        geometry_.ask(at, walk_.last);
        return verdict({.gap_free = false});
    }

    [[nodiscard]] std::uint64_t wanted_overlap() const {
        const std::uint64_t size = geometry_.size();
        return std::max<std::uint64_t>(1,
                                       std::min(std::max(overlap_.value_or(size / 50), widened_), size / 2));
    }

    /// The list begins with rows never seen: all that was read may have gone, or been pushed far on.
    /// Returns whether that is progress.
    bool restart(const page_info& page) {
        const bool shrank = length_.at_new_low();
        walk_.restarts += shrank ? 0 : 1;
        walk_.counting = true;
        memory_.forget();
        if (!page.rows.empty() && !page.rows.front().version &&
            hash_bytes(page.rows.front().key) == walk_.first_key && ++walk_.rewritten >= 2) {
            doubt("the rows' content differs on every read, so pages were joined by key alone; declare a "
                  "version");
            memory_.join_by_key_only();
            memory_.look_at(page.rows);
        }
        return shrank;
    }

    /// Whether the held window joins the one just read.
    bool joins_held(const held_window& held) {
        if (memory_.meets(held.prints))
            return true;
        if (memory_.ends_alike())
            doubt("no page size overlaps every page edge, so some were checked only by reading the page "
                  "before again");
        return memory_.ends_alike();
    }

    /// Counts the window as read. Returns whether the walk got further by it.
    bool take_in(const page_info& page, const window& got, const membership& found) {
        const bool first = walk_.last.size == 0 && !memory_.resumed();
        const bool new_front = got.offset == 0 && (first || found.known == 0);
        const bool progress = new_front && !first ? restart(page) : found.ends_new || first;
        if (new_front)
            note_front(page);
        if (got.offset > 0 && !memory_.placed())
            doubt("the rows have neither a version nor content, so pages were joined by key alone");
        if (memory_.reordered(found.known))
            doubt("unchanged rows changed their order between requests; sort by something unique");
        memory_.remember();
        length_.accept();
        walk_.misses = 0;
        walk_.just_resumed = false;
        if (memory_.begins_otherwise())
            walk_.echoes = 0;
        return progress;
    }

    /// A short window that does not end the list shows the server's own limit.
    void learn_size(window& got, bool last) {
        if (!last && got.rows > 0 && got.rows < got.size &&
            (got.offset == 0 || got.rows > geometry_.longest())) {
            geometry_.settle(got.rows);
            got.size = got.offset == 0 ? got.rows : got.size;
        }
        geometry_.confirm(got);
    }

    step accept(position& at, const page_info& page, window got, const membership& found) {
        bool progress = take_in(page, got, found);
        bool last = ends_list(at, page, got);
        // A list cannot end before the last row read, unless that row has gone or the window lies elsewhere.
        const bool ends_early = got.offset > 0 && !found.ends_new && memory_.ends_otherwise();
        const bool catching_up = ends_early && got.offset > walk_.last.offset && !memory_.ends_in_previous();
        learn_size(got, last);
        walk_.dry = !last && !found.ends_new && got.rows < got.size && !says_more(page) ? walk_.dry + 1 : 0;

        auto held = std::exchange(walk_.held, std::nullopt);
        const bool joined = held && !last && joins_held(*held);
        if (joined) {
            last = held->last;
            if (held->prints.empty()) {
                walk_.dry += last ? 0 : 2;
            } else {
                progress = true;
                got = held->place;
                memory_.go_on_to(std::move(held->prints));
            }
        }
        walk_.last = got;
        memory_.turn();
        if (progress)
            walk_.stalls = 0;

        if (last || walk_.dry >= 2)
            return finish(at, last, ends_early && geometry_.numbered() && got.rows < got.size);
        if (!progress && !catching_up)
            stall();
        aim_on(at, got);
        const auto& total = length_.now();
        return verdict({.closes_gap = joined,
                        .stalled = !progress,
                        .missing = proving() && short_of(got.end()),
                        .remaining = total ? *total - std::min(*total, got.end()) : page.remaining});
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

    /// The last accepted window seems to end the list. With rows unaccounted for, the front is read again.
    step finish(position& at, bool said_so, bool misplaced) {
        const bool lacks_rows = !said_so || short_of(length_.first());
        const bool too_few = proving() && walk_.counting && memory_.distinct() < walk_.last.end();
        if (!lacks_rows && !misplaced && !too_few)
            return verdict({.last = true, .remaining = 0});
        walk_.second_look = walk_.last;
        geometry_.aim(at, 0, 0);
        return verdict({.gap_free = false, .missing = lacks_rows});
    }

    /// The front of the list tells why rows are unaccounted for: the server has cut the size or ignores the
    /// position, new and edited rows have jumped there, or rows really were passed over.
    step finish_second_look(position& at, const page_info& page, const window& got, const membership& found) {
        const window ending = *std::exchange(walk_.second_look, std::nullopt);
        const bool dry = std::exchange(walk_.dry, 0) >= 2;
        if (got.rows == ending.rows && got.rows > 0 && got.rows < geometry_.longest() &&
            length_.now() != got.rows) {
            geometry_.settle(got.rows);
            return accept(at, page, {0, got.rows, got.rows}, found);
        }
        if (ending.offset >= got.rows + length_.shrunk() && got.rows == got.size &&
            memory_.meets_previous()) {
            reason_ = "the first page and the last hold the same rows: the server may ignore the position";
            return verdict({.last = true, .missing = true});
        }
        const std::uint64_t lacking = length_.first() - std::min(length_.first(), memory_.distinct());
        const auto edited = static_cast<std::uint64_t>(
            std::count_if(page.rows.begin(), page.rows.end(),
                          [this](const row_id& id) { return id.version > walk_.first_newest; }));
        if (!dry &&
            (lacking == 0 || length_.moved() || (edited > 0 && edited >= std::min(lacking, got.rows))))
            return verdict({.last = true, .remaining = 0});
        reason_ = "the list gave fewer rows than its total: tied rows change their order, or the server "
                  "holds rows back";
        const std::uint64_t unseen = got.rows - found.known;
        const bool explained = !dry && unseen > 0 && (!walk_.first_newest || unseen >= lacking);
        return verdict({.last = true, .missing = !explained});
    }

    window_geometry geometry_;
    window_memory memory_;
    list_length length_;
    std::optional<std::uint64_t> overlap_; // As set.
    std::uint64_t widened_ = 0;            // After the list slid further than that.
    unsigned patience_;
    walk_state walk_;
    std::string_view reason_;
};

} // namespace pagewalk::detail
