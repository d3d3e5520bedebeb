// Defines what reconciliation.hpp declares.

namespace pagewalk::detail {

bool has_bounds(const walk_plan& listing) {
    position first;
    if (listing.policy)
        listing.policy->clone()->start(std::nullopt, first);
    return first.since || first.until || listing.dated;
}

std::string need_for_force(const walk_plan& listing, std::uint64_t surplus, std::uint64_t held,
                           double share) {
    if (has_bounds(listing))
        return "they may only lie outside the policy's `from` and `until`, or the dates of `today`; use `force`";
    if (is_within_share(surplus, held, share))
        return {};
    return cat({surplus, " of ", held, " rows is more than ", share == 0.5 ? "half" : "the removable share",
                " of the stream; use `force`"});
}

void require_share(double share) {
    if (!(share >= 0 && share <= 1)) // NOLINT(readability-simplify-boolean-expr): it may be no number
        fail(error_kind::bad_setting, {"`removable_share` must be from 0 to 1"});
}

} // namespace pagewalk::detail
