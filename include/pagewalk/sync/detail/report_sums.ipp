// Defines what sync/reconcile_settings.hpp declares.

#include <pagewalk/sync/detail/report_sums.hpp>

namespace pagewalk {

reconcile_report& reconcile_report::operator+=(const reconcile_report& other) {
    missing += other.missing;
    differing += other.differing;
    surplus += other.surplus;
    if (kept_because.empty() || (other.needs_force && !needs_force)) {
        kept_because = other.kept_because;
        needs_force = other.needs_force;
    }
    walk = detail::on_top_of(other.walk, walk);
    walk.caught_up = walk.caught_up && other.walk.caught_up;
    if (walk.serial_because.empty())
        walk.serial_because = other.walk.serial_because;
    detail::weaken(walk, other.walk);
    return *this;
}

std::string detail::printer<reconcile_report>::text(const reconcile_report& done) {
    return cat({"missing ", done.missing, ", differing ", done.differing, ", surplus ", done.surplus,
                done.kept_because.empty() ? "" : cat({" (kept: ", done.kept_because, ")"}), ", ",
                to_string(done.walk)});
}

} // namespace pagewalk
