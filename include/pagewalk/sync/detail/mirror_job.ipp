// Defines what mirror_job.hpp declares.

#include <pagewalk/json/row.hpp>

namespace pagewalk::detail {

reconcile_report run_mirror_job(const source_parts<row>& feed, std::unique_ptr<erased_store<row>> target,
                                const std::optional<reconcile_settings>& wanted, const options& settings) {
    return run_mirror_job<row>(feed, std::move(target), wanted, settings);
}

} // namespace pagewalk::detail
