#pragma once

// A sync or a reconcile as something that is moved on step by step.

#include <pagewalk/core/options.hpp>
#include <pagewalk/sync/reconcile_settings.hpp>

#include <cstdint>

namespace pagewalk::detail {

class dispatcher;

enum class job_state : std::uint8_t {
    working, ///< Poll again.
    waiting, ///< For the dispatcher.
    done,
};

struct job {
    virtual ~job() = default;
    /// Every call must be given the same dispatcher, which must outlive the job.
    virtual job_state poll(dispatcher& via) = 0;
    /// So far. A sync fills only its `walk`.
    [[nodiscard]] virtual reconcile_report result() const = 0;
};

} // namespace pagewalk::detail
