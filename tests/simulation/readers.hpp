#pragma once

#include "model.hpp"
#include "world.hpp"

#include <pagewalk/source/api.hpp>
#include <pagewalk/views/batches.hpp>
#include <pagewalk/views/rows.hpp>

#include <cstdint>
#include <optional>
#include <string>

// Two ways to read a source, each held against the model at every step.
namespace simulation {

/// How the walks of many runs ended. It shows that the checks were not simply excused.
struct tally {
    std::uint64_t walks = 0;
    std::uint64_t unproven = 0;
    std::uint64_t owned_up = 0; ///< Unproven walks whose checkpoint did pass a row.
    std::uint64_t outpaced = 0;
    std::uint64_t refused = 0; ///< Runs that failed since the list's end had only one sign.
    std::uint64_t interrupted = 0;
    std::uint64_t checkpoints = 0;
};

/// Runs `walk`, and returns whether it reached its end. Only a crash, a transient fault or writers that
/// outpace it may stop it.
template <class Walk>
bool survives(tally& seen, Walk walk) {
    ++seen.walks;
    try {
        walk();
        return true;
    } catch (const pagewalk::testing::crash&) {
        ++seen.interrupted;
    } catch (const pagewalk::error& problem) {
        if (problem.kind() == pagewalk::error_kind::no_progress)
            ++seen.outpaced;
        else if (problem.details().transient || problem.kind() == pagewalk::error_kind::bad_reply)
            ++seen.interrupted;
        else
            throw;
    }
    return false;
}

/// Keeps a mirror through `batches`, in a sink that may die after any row and before any save.
class mirror_reader {
public:
    mirror_reader(world& place, pagewalk::http_source changes, pagewalk::duration held_back = {})
        : world_(&place), model_(place.server), changes_(std::move(changes)), held_back_(held_back) {}

    void run(tally& seen) {
        for (int i = 0; i < 5 && !fault_; ++i) {
            survives(seen, [&] { walk(seen); });
            world_->rest();
        }
        if (!fault_) {
            world_->settle();
            walk(seen);
            model_.check_equal();
        } else if (said_unproven_) {
            ++seen.owned_up;
        } else {
            throw broken_promise(*fault_);
        }
    }

private:
    void walk(tally& seen) {
        model_.resume_from(saved_);
        model_.begin_walk(held_back_);
        const auto walked = pagewalk::batches(changes_, saved_, world_->server.options());
        for (const auto& batch : walked) {
            for (const pagewalk::row& row : batch.upserts()) {
                world_->server.maybe_crash();
                model_.hand(row.key(), row.get<std::uint64_t>("/rev"));
            }
            if (const auto& next = batch.checkpoint()) {
                ++seen.checkpoints;
                check(*next);
                world_->server.maybe_crash();
                saved_ = pagewalk::checkpoint::parse(next->to_string());
            }
        }
        said_unproven_ = walked.report().completeness == pagewalk::completeness::unproven;
        if (said_unproven_)
            ++seen.unproven;
        else
            model_.check_walk();
    }

    /// Where no page size overlaps an edge, a row can slide back and return between three requests. The walk
    /// must then say that it is unproven, so it is left in peace to reach its end.
    void check(const pagewalk::checkpoint& given) {
        if (fault_)
            return;
        fault_ = model_.fault_of(given);
        if (fault_)
            world_->server.set({}, {});
    }

    world* world_;
    model model_;
    pagewalk::http_source changes_;
    pagewalk::duration held_back_;
    std::optional<pagewalk::checkpoint> saved_;
    std::optional<std::string> fault_;
    bool said_unproven_ = false;
};

/// Lists everything through `rows`. With `pauses`, it stops now and then and resumes from the position.
inline void read_listing(world& place, const pagewalk::http_source& list, bool pauses, tally& seen) {
    model held(place.server);
    const auto walk = [&] {
        held.forget();
        held.begin_walk();
        pagewalk::options settings = place.server.options();
        bool unproven = false;
        for (bool ended = false; !ended;) {
            const auto walked = pagewalk::rows(list, settings);
            std::uint64_t left = pauses ? 8 + place.server.clock().below(20) : UINT64_MAX;
            for (auto row = walked.begin(); left > 0 && row != walked.end(); ++row, --left)
                held.hand(row->key(), row->get<std::uint64_t>("/rev"));
            ended = left > 0;
            unproven = walked.report().completeness == pagewalk::completeness::unproven;
            settings.from = pagewalk::position::parse(walked.position().to_string());
        }
        if (unproven)
            ++seen.unproven;
        else
            held.check_walk();
    };
    for (int i = 0; i < 3; ++i) {
        survives(seen, walk);
        place.rest();
    }
    place.settle();
    walk();
    held.check_equal();
}

} // namespace simulation
