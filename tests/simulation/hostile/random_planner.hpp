#pragma once

#include "choices.hpp"

#include <pagewalk/cursor/by_position.hpp>

#include <cstdint>
#include <optional>

namespace hostile {

/// Takes the planner's place, to show that the proof relies on none of its choices. It favours requests near
/// the last ones, or no walk would ever end.
class random_planner {
public:
    using window_proof = pagewalk::detail::window_proof;

    explicit random_planner(std::uint64_t size) : size_(size) {}

    [[nodiscard]] std::uint64_t usual_size() const { return size_; }
    [[nodiscard]] static std::uint64_t learned() { return 0; }
    void start(pagewalk::position& at, std::uint64_t /*learned*/) const { at.size = size_; }
    void lower_size(pagewalk::position& at, const window_proof& /*proof*/, std::uint64_t size) {
        at.size = size_ = size;
    }

    bool next(pagewalk::position& at, window_proof& proof, window_proof::sight /*seen*/,
              const pagewalk::page_info& /*page*/, bool /*refused*/) {
        if (++requests_ > 400)
            throw pagewalk::error(pagewalk::error_kind::no_progress, "the planner gives up");
        choose_ = choose_.stream(proof.latest().last());
        if (choose_.one_in(2))
            proof.stand_on_latest();
        const pagewalk::detail::place& near_to = choose_.one_in(4) ? proof.latest().at : proof.frontier().at;
        const std::uint64_t kind = choose_.below(8);
        at.size = kind < 5 && near_to.asked > 0 ? near_to.asked : size_ - choose_.below((size_ + 1) / 2);
        if (kind < 2) {
            at.offset = near_to.offset;
            at.page = near_to.page;
        } else if (kind < 5) {
            at.offset = choose_.among({near_to.end(), near_to.end(), near_to.offset + near_to.asked});
            at.page = near_to.page + 1;
        } else {
            at.offset = kind == 7 ? choose_.below(near_to.end() + (3 * size_))
                                  : near_to.end() - choose_.below(near_to.rows + 1);
            at.page = (at.offset / at.size) + 1;
        }
        if (proof.numbered())
            at.offset = (at.page - 1) * at.size;
        return false;
    }

private:
    std::uint64_t size_;
    std::uint64_t requests_ = 0;
    choices choose_{1};
};

class random_cursor {
public:
    static constexpr bool rereads = true;

    random_cursor(bool numbered, const pagewalk::position_settings& settings)
        : wire_(numbered, settings), walk_(numbered, random_planner(settings.size)) {}

    void start(pagewalk::position& at) { walk_.start(at); }
    pagewalk::step advance(pagewalk::position& at, const pagewalk::page_info& page) {
        return walk_.advance(at, page);
    }
    void write(const pagewalk::position& at, pagewalk::request& into) const { wire_.write(at, into); }
    void read(const pagewalk::reply& answer, pagewalk::page_facts& facts) const { wire_.read(answer, facts); }
    std::optional<pagewalk::step> recover(pagewalk::position& at, const pagewalk::error_details& fault) {
        return walk_.recover(at, fault, pagewalk::detail::refuses_size(fault, "size", at.size));
    }

private:
    pagewalk::detail::position_cursor wire_;
    pagewalk::detail::window_walk<random_planner> walk_;
};

} // namespace hostile
