#pragma once

#include <pagewalk/detail/sync/mirror_run.hpp>
#include <pagewalk/source/fetch.hpp>

#include <concepts>
#include <string>
#include <type_traits>
#include <vector>

namespace pagewalk {

/// Fetches these ids and stores what the server has for them now. A tombstone removes its row, and so does a
/// 404 or 410 under `item.absent_is_deleted`. The watermark does not move. It holds the stream's lease from
/// before the fetch until after the commit, so that neither it nor a sync can put an earlier read back.
template <store Store>
report refresh(const http_source& source, const std::vector<std::string>& ids, Store&& target,
               const options& settings = {}) {
    [[maybe_unused]] const auto held = detail::take_lease(target, source.stream(), settings);
    detail::mirror_run<row, std::remove_reference_t<Store>> run(target, source.stream(), settings);
    const detail::http_list& list = *detail::access::state(source);
    const endpoint& where = detail::endpoint_of(source);
    return run.reporting([&] {
        for (const std::string& id : ids) {
            const options step = run.next_step();
            report counts;
            const auto [found, denied] = detail::fetch_row(list, id, step, counts);
            counts.rows = found ? 1 : 0;
            step.observer({.kind = event_kind::page, .report = counts});
            batch<row> one;
            if (found && found->change() != change::removal)
                detail::hold_copy(one, *found);
            else if (!where.never_deletes && (found || (denied && where.item.absent_is_deleted)))
                detail::access::state(one).removals.emplace_back(found ? found->key() : id);
            run.commit(one);
        }
        report done = run.counts();
        done.completeness = completeness::proven;
        return done;
    });
}

} // namespace pagewalk
