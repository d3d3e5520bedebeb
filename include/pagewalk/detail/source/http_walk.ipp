// Defines what source/http_walk.hpp declares.

#include <pagewalk/detail/walk/http_machine.hpp>

namespace pagewalk {

http_walk::http_walk(const http_source& source, std::optional<checkpoint> saved, options settings)
    : machine_(std::make_unique<detail::http_machine>(
          detail::access::state(source), detail::parts_of(source).plan,
          detail::walk_request{
              .options = std::move(settings), .as_batches = true, .saved = std::move(saved)})) {}

http_walk::http_walk(http_walk&&) noexcept = default;
http_walk& http_walk::operator=(http_walk&&) noexcept = default;
http_walk::~http_walk() = default;

need http_walk::next() {
    const need wanted = machine_->next();
    return wanted == need::batch && batch_.empty() ? machine_->next() : wanted;
}

const request& http_walk::request() const {
    return machine_->outgoing();
}

duration http_walk::delay() const {
    return machine_->delay();
}

const report& http_walk::report() const {
    return machine_->counts();
}

void http_walk::receive(response& answer) {
    machine_->receive(answer, batch_);
}

void http_walk::fail(const error& problem) {
    machine_->fail(problem);
}

} // namespace pagewalk
