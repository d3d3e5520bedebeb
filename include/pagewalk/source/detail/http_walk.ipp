// Defines what source/http_walk.hpp declares.

#include <pagewalk/source/detail/http_wire.hpp>
#include <pagewalk/source/detail/manual_dispatcher.hpp>

namespace pagewalk {

struct detail::http_walk_state {
    http_walk_state(const http_source& source, walk_request wanted, bool offloads)
        : requests(wanted.options, offloads),
          machine(parts_of(source).plan, std::move(wanted), access::state(source)) {}

    manual_dispatcher requests;
    driver<http_wire> machine;
    batch<row> page;
    bool has_page = false; // `receive` has read it, and `next` has not said so.
};

http_walk::http_walk(const http_source& source, std::optional<checkpoint> saved, options settings)
    : http_walk(source, std::move(saved), std::move(settings), false) {}

http_walk::http_walk(const http_source& source, std::optional<checkpoint> saved, options settings,
                     bool offloads)
    : state_(std::make_unique<detail::http_walk_state>(
          source,
          detail::walk_request{.options = std::move(settings), .as_batches = true, .saved = std::move(saved)},
          offloads)) {}

http_walk::http_walk(http_walk&&) noexcept = default;
http_walk& http_walk::operator=(http_walk&&) noexcept = default;
http_walk::~http_walk() = default;

need http_walk::next() {
    auto& [requests, machine, page, has_page] = *state_;
    requests.resume();
    while (std::exchange(has_page, false) || machine.poll(page, requests)) {
        if (!page.empty())
            return need::batch;
    }
    return machine.finished() ? need::nothing : requests.idle();
}

const request& http_walk::request() const {
    return state_->requests.outgoing();
}

std::uint64_t http_walk::ticket() const {
    return state_->requests.ticket();
}

duration http_walk::delay() const {
    return state_->requests.delay();
}

batch<row>& http_walk::batch() {
    return state_->page;
}

const report& http_walk::report() const {
    return state_->machine.counts();
}

void http_walk::receive(std::uint64_t ticket, response& answer) {
    state_->requests.answer(ticket, &answer, nullptr);
    state_->has_page = state_->machine.receive(state_->page);
}

void http_walk::fail(std::uint64_t ticket, const error& problem) {
    state_->requests.answer(ticket, nullptr, std::make_exception_ptr(problem));
    state_->machine.receive(state_->page);
}

} // namespace pagewalk
