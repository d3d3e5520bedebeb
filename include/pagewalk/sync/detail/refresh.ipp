// Defines what sync/refresh.hpp declares.

namespace pagewalk::detail {

report refresh_rows(const http_source& source, const std::vector<std::string>& ids, const options& settings,
                    const std::function<void(batch<row>&, const on_commit<row>&)>& commit) {
    const endpoint& where = endpoint_of(source);
    report counts;
    const on_commit<row> announce = [&](const batch<row>& one, const applied& done) {
        counts.written += done.written.size();
        counts.removed += done.removed.size();
        if (!done.removed.empty())
            notify(settings, {.kind = event_kind::removed, .report = counts, .text = one.removals().front()});
        if (!done.written.empty()) {
            const row& taken = all_rows(one).front();
            notify(
                settings,
                {.kind = event_kind::written, .report = counts, .text = taken.key(), .json = taken.json()});
        }
    };
    try {
        for (const std::string& id : ids) {
            const auto [found, denied] = fetch_row(*access::state(source), id, settings, counts);
            counts.rows += found ? 1U : 0U;
            notify(settings, {.kind = event_kind::page, .report = counts});
            batch<row> one;
            if (found && found->change() != change::removal)
                hold_copy(one, *found);
            else if (!where.never_deletes && (found || (denied && where.item.absent_is_deleted)))
                access::state(one).removals.emplace_back(found ? found->key() : id);
            commit(one, announce);
        }
    } catch (error& caught) {
        error_details fault = caught.details();
        fault.report = counts;
        amend(caught, std::move(fault));
        throw;
    }
    counts.completeness = completeness::proven;
    return counts;
}

} // namespace pagewalk::detail
