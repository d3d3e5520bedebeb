#pragma once

#include <pagewalk/source/fetch.hpp>
#include <pagewalk/store/detail/store_checks.hpp>
#include <pagewalk/sync/detail/commit_group.hpp>
#include <pagewalk/sync/detail/lease.hpp>

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

namespace pagewalk {

namespace detail {

/// Fetches each id, and has `commit` store what the server has for it.
PAGEWALK_DECL report refresh_rows(const http_source& source, const std::vector<std::string>& ids,
                                  const options& settings,
                                  const std::function<void(batch<row>&, const on_commit<row>&)>& commit);

} // namespace detail

/// Fetches these ids and stores what the server has for them now. A tombstone removes its row, and so does a
/// 404 or 410 under `item.absent_is_deleted`. The watermark does not move. It holds the stream's lease from
/// before the fetch until after the commit, so that neither it nor a sync can put an earlier read back.
template <store Store>
report refresh(const http_source& source, const std::vector<std::string>& ids, Store&& target,
               const options& settings = {}) {
    const detail::call_scope scope(settings.cancel);
    const detail::lease held = detail::take_lease(target, source.stream(), settings);
    detail::single_commits<row, std::remove_reference_t<Store>> commits(
        target, source.stream(), target.load(source.stream()), settings);
    return detail::refresh_rows(source, ids, settings,
                                [&commits](batch<row>& one, const detail::on_commit<row>& committed) {
                                    commits.add(one, committed);
                                });
}

/// Never compiles, and says why the store does not fit.
template <class Store>
    requires(!store<Store>)
report refresh(const http_source& /*source*/, const std::vector<std::string>& /*ids*/, Store&& /*target*/,
               const options& /*settings*/ = {}) {
    detail::require_store<std::remove_reference_t<Store>, row>();
    return {};
}

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/refresh.ipp>
#endif
