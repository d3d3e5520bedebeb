#pragma once

#include <pagewalk/source/api.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace pagewalk {

/// A walk that does no I/O, for your own event loop. Call `next`, do what it asks, and call it again:
///
/// - `need::request`: send `request()`, then give `receive` the response or `fail` the transport's error.
/// - `need::wait`: let `delay()` pass.
/// - `need::batch`: apply `batch()`, and then save its checkpoint if it has one.
/// - `need::nothing`: the walk is over.
///
/// Any call may throw, and the walk then stays failed. The hooks that you gave (observer, token refresh,
/// budget) are called from inside it.
class http_walk {
public:
    explicit http_walk(const http_source& source, std::optional<checkpoint> saved = {}, options settings = {})
        : machine_(std::make_unique<detail::http_machine>(
              detail::access::state(source), detail::parts_of(source).plan,
              detail::walk_request{
                  .options = std::move(settings), .as_batches = true, .saved = std::move(saved)})) {}

    need next() {
        const need wanted = machine_->next();
        return wanted == need::batch && batch_.empty() ? machine_->next() : wanted;
    }

    /// Valid until it is answered. It holds the credentials.
    [[nodiscard]] const pagewalk::request& request() const { return machine_->outgoing(); }
    [[nodiscard]] duration delay() const { return machine_->delay(); }
    /// Valid until the next `receive`, unless you move it out.
    [[nodiscard]] pagewalk::batch<row>& batch() { return batch_; }
    [[nodiscard]] const pagewalk::report& report() const { return machine_->counts(); }

    /// Takes the body, and leaves an old buffer in its place for the next response.
    void receive(response& answer) { machine_->receive(answer, batch_); }
    void receive(response&& answer) { receive(answer); }

    /// Throws unless the error is transient and attempts remain.
    void fail(const error& problem) { machine_->fail(problem); }

private:
    std::unique_ptr<detail::http_machine> machine_;
    pagewalk::batch<row> batch_;
};

} // namespace pagewalk
