// Defines what sync/http_sync.hpp declares.

#include <pagewalk/source/detail/manual_dispatcher.hpp>
#include <pagewalk/sync/detail/mirror_job.hpp>

namespace pagewalk::detail {

struct stepped_job_state {
    stepped_job_state(const http_source& source, std::unique_ptr<erased_store<row>> target,
                      const std::optional<reconcile_settings>& wanted, const options& settings)
        : requests(settings, true), work(parts_of(source), std::move(target), wanted, settings) {}

    manual_dispatcher requests;
    mirror_job<row> work;
};

stepped_job::stepped_job(const http_source& source, std::unique_ptr<erased_store<row>> target,
                         const std::optional<reconcile_settings>& wanted, const options& settings)
    : state_(std::make_unique<stepped_job_state>(source, std::move(target), wanted, settings)) {}

stepped_job::stepped_job(stepped_job&&) noexcept = default;
stepped_job& stepped_job::operator=(stepped_job&&) noexcept = default;
stepped_job::~stepped_job() = default;

need stepped_job::next() {
    auto& [requests, work] = *state_;
    requests.resume();
    job_state state = job_state::working;
    while (state == job_state::working) {
        if (requests.offer()) // Before the next commit, so that the two overlap.
            return need::request;
        state = work.poll(requests);
    }
    return state == job_state::done ? need::nothing : requests.idle();
}

const request& stepped_job::request() const {
    return state_->requests.outgoing();
}

std::uint64_t stepped_job::ticket() const {
    return state_->requests.ticket();
}

duration stepped_job::delay() const {
    return state_->requests.delay();
}

void stepped_job::receive(std::uint64_t ticket, response& answer) {
    state_->requests.answer(ticket, &answer, nullptr);
}

void stepped_job::fail(std::uint64_t ticket, const error& problem) {
    state_->requests.answer(ticket, nullptr, std::make_exception_ptr(problem));
}

reconcile_report stepped_job::result() const {
    return state_->work.result();
}

} // namespace pagewalk::detail
