// Defines what reconciliation.hpp declares.

namespace pagewalk::detail {

bool has_bounds(const walk_plan& listing) {
    position first;
    if (listing.policy)
        listing.policy->clone()->start(std::nullopt, first);
    return first.since || first.until;
}

std::string need_for_force(const walk_plan& listing, std::uint64_t surplus, std::uint64_t held) {
    if (has_bounds(listing))
        return "they may only lie outside the policy's `from` and `until`; use `force`";
    if (surplus * 2 > held)
        return cat({surplus, " of ", held, " rows is more than half of the stream; use `force`"});
    return {};
}

} // namespace pagewalk::detail
