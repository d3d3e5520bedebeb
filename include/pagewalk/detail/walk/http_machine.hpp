#pragma once

#include <pagewalk/detail/http/reply_reader.hpp>
#include <pagewalk/detail/walk/http_list.hpp>
#include <pagewalk/detail/walk/walk_engine.hpp>
#include <pagewalk/json/row.hpp>
#include <pagewalk/source/any_source.hpp>
#include <pagewalk/source/need.hpp>

#include <cstdint>
#include <memory>
#include <utility>

namespace pagewalk {

namespace detail {

/// The state machine behind `http_walk`. It points into itself, so it stays where it is made.
class http_machine {
public:
    PAGEWALK_NOINLINE http_machine(std::shared_ptr<const http_list> list,
                                   std::shared_ptr<const walk_plan> plan, walk_request&& wanted)
        : list_(std::move(list)),
          plan_(std::move(plan)),
          wanted_(std::move(wanted)),
          engine_(*plan_, wanted_),
          exchange_(list_->via().api, wanted_.options, engine_.counts()),
          reader_(list_->via().api, list_->layout(), wanted_.options.set_aside_bad_rows) {
        if (wanted_.declared)
            reader_.rows().declare(wanted_.declared);
    }
    http_machine(const http_machine&) = delete;
    http_machine& operator=(const http_machine&) = delete;
    PAGEWALK_NOINLINE ~http_machine() = default;

    PAGEWALK_NOINLINE need next() {
        if (failure_)
            std::rethrow_exception(failure_);
        if (std::exchange(has_batch_, false))
            return need::batch;
        if (engine_.finished())
            return need::nothing;
        if (!in_flight_) {
            guarded([this] {
                if (std::exchange(page_done_, false))
                    exchange_.begin(next_request());
                delay_ = exchange_.prepare();
            });
            in_flight_ = delay_ == duration::zero();
        }
        return in_flight_ ? need::request : need::wait;
    }

    /// Reads the response into `into`, whose old body it swaps out.
    PAGEWALK_NOINLINE void receive(response& answer, batch<row>& into) {
        guarded([&] {
            complete_request(answer.headers);
            if (exchange_.redirect_or_refresh(answer))
                return;
            batch_state& state = access::state(into);
            access::rows(into).clear();
            has_batch_ = read(answer, state);
            if (!has_batch_)
                return;
            for (const std::uint32_t index : state.kept)
                access::rows(into).push_back(access::make<row>(row_place{state.bytes.get(), index}));
        });
    }

    PAGEWALK_COLD void fail(const error& problem) {
        guarded([&] {
            complete_request({});
            exchange_.retry(problem.details());
        });
    }

    [[nodiscard]] const request& outgoing() const { return exchange_.wire(); }
    [[nodiscard]] duration delay() const { return delay_; }
    [[nodiscard]] const report& counts() const { return engine_.counts(); }
    [[nodiscard]] const options& settings() const { return wanted_.options; }
    [[nodiscard]] const any_transport& transport() const { return list_->via().send; }

private:
    /// Every error leaves with its request and the report, and the walk stays failed.
    template <class Work>
    void guarded(Work work) {
        try {
            work();
        } catch (...) {
            rethrow_failure();
        }
    }

    [[noreturn]] PAGEWALK_COLD void rethrow_failure() {
        failure_ = std::current_exception();
        try {
            throw;
        } catch (const error& caught) {
            if (typeid(caught) == typeid(error))
                failure_ = std::make_exception_ptr(exchange_.finish(caught.details()));
        }
        std::rethrow_exception(failure_);
    }

    void complete_request(const headers& lines) {
        if (!std::exchange(in_flight_, false))
            detail::fail(error_kind::bad_setting, {"the walk has no request in flight"});
        exchange_.landed(lines);
    }

    [[nodiscard]] request next_request() const {
        request made = list_->ask(engine_.where(), wanted_.options.cancel);
        engine_.write(made);
        if (made.method == "GET" && !made.body.empty())
            made.method = "POST";
        return made;
    }

    /// A page is checked whole before the cursor sees it, so a bad one can be asked for again.
    bool read(response& answer, batch_state& state) {
        try {
            const reply_state checked =
                reader_.read(answer, state.reuse(), exchange_, wanted_.options.runtime.now());
            reader_.require_rows(checked, list_->where().rows_optional);
            const auto seen = access::make<reply>(checked);
            state.facts = {.time = reader_.server_time()};
            list_->read(seen, engine_.first_page(), state.facts);
            engine_.read(seen, state.facts);
        } catch (const error& problem) {
            return recover(as_fault(problem.details(), answer.status), state);
        }
        const std::size_t most = list_->via().api.traffic.limits.token_bytes;
        if ((state.facts.next && state.facts.next->size() > most) ||
            (state.facts.mark && state.facts.mark->size() > most))
            detail::fail(error_kind::limit,
                         {"the server's token is longer than ", most, " bytes (`limits.token_bytes`)"});
        page_done_ = true;
        const bool handed_over = engine_.take(state);
        if (handed_over && state.checkpoint &&
            exchange_.hidden().leak_into(state.checkpoint->mark(), list_->via().api.base_url))
            detail::fail(error_kind::bad_reply,
                         {"the server's token holds a credential, so it cannot be saved"});
        return handed_over;
    }

    PAGEWALK_COLD bool recover(error_details fault, batch_state& state) {
        if (const auto handed_over = engine_.recover(state, fault)) {
            page_done_ = true;
            return *handed_over;
        }
        exchange_.retry(std::move(fault));
        return false;
    }

    std::shared_ptr<const http_list> list_;
    std::shared_ptr<const walk_plan> plan_;
    walk_request wanted_;
    walk_engine engine_;
    exchange exchange_;
    reply_reader reader_;
    std::exception_ptr failure_;
    duration delay_{};
    bool page_done_ = true;
    bool in_flight_ = false;
    bool has_batch_ = false;
};

/// Drives the machine with its source's transport and the caller's sleep.
class http_walker final : public walker<row> {
public:
    http_walker(std::shared_ptr<const http_list> list, std::shared_ptr<const walk_plan> plan,
                walk_request&& wanted)
        : machine_(std::move(list), std::move(plan), std::move(wanted)) {}

    void next(batch<row>& into) override {
        for (need wanted = machine_.next(); wanted != need::batch; wanted = machine_.next()) {
            if (wanted == need::wait)
                machine_.settings().runtime.sleep(machine_.delay(), machine_.settings().cancel);
            else if (send(into))
                machine_.receive(answer_, into);
        }
    }

private:
    bool send(batch<row>& into) {
        // The last page's buffer takes the next body, so that one page is in memory, and in cache.
        if (const auto& bytes = access::state(into).bytes;
            bytes && bytes->body.capacity() > answer_.body.capacity())
            answer_.body.swap(bytes->body);
        try {
            machine_.transport()(machine_.outgoing(), answer_);
            return true;
        } catch (const error& problem) {
            machine_.fail(problem);
            return false;
        }
    }

    http_machine machine_;
    response answer_;
};

} // namespace detail
} // namespace pagewalk
