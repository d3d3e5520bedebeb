// Defines what tree_job.hpp declares.

namespace pagewalk::detail {

tree_report run_tree_job(const tree_plan<row>& plan, tree_roots roots, tree_target<row>& target,
                         const std::optional<reconcile_settings>& wanted, const options& settings) {
    return run_tree_job<row>(plan, roots, target, wanted, settings);
}

} // namespace pagewalk::detail
