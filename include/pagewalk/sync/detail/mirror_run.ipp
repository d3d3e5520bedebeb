// Defines what mirror_run.hpp declares.

#include <pagewalk/source/detail/erased_cursor.hpp>

namespace pagewalk::detail {

std::shared_ptr<const walk_plan> item_plan(const walk_plan& list) {
    auto plan = std::make_shared<walk_plan>(walk_plan{.stream = list.stream});
    plan->set_cursor(single_page());
    return plan;
}

} // namespace pagewalk::detail
