#pragma once

// Puts a planner to work under `window_proof`. Every reply goes to the proof first, and the step is made from
// what that says. The planner only moves the position.

#include <pagewalk/cursor/detail/page_size.hpp>
#include <pagewalk/cursor/detail/window_planner.hpp>

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace pagewalk::detail {

template <class Planner = window_planner>
class window_walk {
public:
    window_walk(bool by_number, Planner planner) : proof_(by_number), planner_(std::move(planner)) {}

    // The order of the saved numbers is fixed by the format of positions.
    void start(position& at) {
        std::vector<std::uint64_t> saved = at.offset > 0 ? at.notes.paging : std::vector<std::uint64_t>();
        saved.resize(9);
        planner_.start(at, at.notes.fixed_size ? 2 : saved[8]);
        at.notes.largest = planner_.usual_size();
        proof_.start(at, {saved[0], saved[1], saved[2], saved[3], saved[4], at.since, at.until}, saved[5],
                     saved[6]);
        if (saved[7] != 0)
            proof_.assume_rows_differ();
    }

    /// With `keeps_lost`, a window that joins nothing is handed over too.
    step advance(position& at, const page_info& page, bool keeps_lost = false,
                 beyond refusal = beyond::empty) {
        using sight = window_proof::sight;
        const sight seen = proof_.take(at, page, refusal);
        step made{.last = proof_.found().ended,
                  .discard =
                      seen == sight::nothing || (seen == sight::lost && (!keeps_lost || page.rows.empty())),
                  .gap_free = seen == sight::covered,
                  .evidence = proof_.shown()};
        if (!made.last)
            made.stalled = planner_.next(at, proof_, seen, page, refusal != beyond::empty);
        if (const auto& total = proof_.counted().total(); made.last || (total && page.total))
            made.remaining = made.last ? 0 : *total - std::min(*total, proof_.frontier().at.end());
        else
            made.remaining = page.remaining;
        save(at.notes);
        return made;
    }

    /// Takes a page that a token led to.
    void follow(const position& at, const page_info& page, position& next) {
        proof_.follow(at, page);
        save(next.notes);
    }

    std::optional<step> recover(position& at, const error_details& fault, bool names_size) {
        // A size is blamed only where nothing else is new about the request.
        if (names_size && (at.offset == 0 || (at.offset == proof_.frontier().at.offset &&
                                              at.size == proof_.frontier().at.asked))) {
            planner_.lower_size(at, proof_, smaller_size(at.size, fault));
            save(at.notes);
            return step{.discard = true, .evidence = proof_.shown()};
        }
        if (at.offset == 0 || !is_refusal(fault))
            return std::nullopt;
        return advance(at, {}, false, kind_of_refusal(fault));
    }

    bool plan_after(position& last, lead ahead) { return planner_.plan_after(last, proof_, ahead); }
    fate consider(position& at, const position& planned) { return planner_.consider(at, proof_, planned); }
    void set_numbered(bool numbered) { proof_.set_numbered(numbered); }

private:
    void save(position_notes& notes) const {
        const place& edge = proof_.frontier().at;
        proof_.frontier().save(notes);
        notes.largest = planner_.usual_size();
        notes.paging = {edge.page,
                        edge.asked,
                        edge.offset,
                        edge.size,
                        edge.rows,
                        proof_.longest(),
                        proof_.counted().rows(),
                        proof_.rows_differ() ? 1U : 0U,
                        planner_.learned()};
    }

    window_proof proof_;
    Planner planner_;
};

} // namespace pagewalk::detail
