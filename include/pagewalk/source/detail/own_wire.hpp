#pragma once

// How the driver fetches a page from a function or class of the user's, and reads its rows.

#include <pagewalk/core/budget.hpp>
#include <pagewalk/core/retry.hpp>
#include <pagewalk/core/row_traits.hpp>
#include <pagewalk/source/detail/call_threads.hpp>
#include <pagewalk/source/detail/driver.hpp>
#include <pagewalk/source/detail/read_order.hpp>
#include <pagewalk/source/detail/typed_cursor.hpp>

#include <charconv>
#include <chrono>
#include <concepts>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// What all walks of one source share.
template <class Source, class Cursor>
struct own_parts {
    Source source;
    Cursor cursor;
    bool fixed_size;
    retry_settings retry;
    any_budget budget;
};

template <class Source, class Cursor, class Row>
class own_wire {
    using at_type = position_of<Cursor>;
    static constexpr bool is_typed = !std::same_as<at_type, position> || advances_by_rows<Cursor>;
    using steering = std::conditional_t<is_typed, typed_cursor<Cursor, Row>, Cursor>;

public:
    using row_type = Row;
    using parts = own_parts<Source, Cursor>;
    static constexpr bool concurrent = Source::thread_safe;

    struct fetch : call {
        explicit fetch(own_wire& wire)
            : from(wire.parts_.get()), tries(from->retry, wire.walk.wanted.options, wire.walk.counts) {}

        void make() override {
            if constexpr (is_typed)
                got = from->source.template fetch<Row>(typed, at);
            else
                got = from->source.template fetch<Row>(at, at);
        }
        [[nodiscard]] std::shared_ptr<multiplexer> open_multiplexer() const override {
            if constexpr (concurrent)
                return std::make_shared<call_threads>();
            return nullptr;
        }

        parts* from;
        attempts tries;
        position at;
        std::conditional_t<is_typed, at_type, absent> typed{};
        page<Row> got;
        std::uint64_t permit = 0;
    };

    own_wire(const walk_plan& plan, const walk_request& wanted, std::size_t width,
             const cancellation& /*stop*/, std::shared_ptr<parts> given)
        : walk(plan, wanted, width, steer(given->cursor, plan)), parts_(std::move(given)) {}

    detail::walk<one_lane<steering>> walk;

    void begin(fetch& made, const page_call& wanted) {
        made.tries.restart();
        made.at = *wanted.at;
        if constexpr (is_typed)
            made.typed = walk.route.cursor().current();
    }

    duration prepare(fetch& which, const dispatcher& /*via*/, batch_state& /*page*/) {
        constexpr duration longest_call = std::chrono::minutes(2); // For a permit that is never released.
        if (!which.tries.held() && parts_->budget) {
            const call_scope scope(walk.wanted.options.cancel);
            const permit given = parts_->budget.acquire(now(), longest_call);
            which.permit = given.ticket;
            which.tries.hold(given.wait);
        }
        if (which.tries.held())
            return which.tries.take_delay();
        ++walk.counts.requests;
        detail::notify(walk.wanted.options, {.kind = event_kind::request, .report = walk.counts});
        return {};
    }

    static int status(const fetch& which) {
        try {
            if (which.failure)
                std::rethrow_exception(which.failure);
        } catch (const error& problem) {
            return problem.kind() == error_kind::throttled ? 429 : 0;
        } catch (...) {
            return 0;
        }
        return 200;
    }
    static duration take_delay(fetch& which) { return which.tries.take_delay(); }
    void abandon(fetch& which) {
        if (parts_->budget)
            parts_->budget.release(which.permit, now(), {});
    }

    landing look_at(fetch& which) {
        abandon(which);
        return which.failure ? after_failure(which) : landing::arrived;
    }

    landing read(fetch& which, lane<steering>& lane, const read_span& when, batch<Row>& into) {
        batch_state& state = access::state(into);
        std::vector<Row>& rows = access::rows(into);
        const auto drop_stale = [&]([[maybe_unused]] batch_state& page) {
            if constexpr (concurrent) {
                if (latest_reads* const memory = walk.picker.memory(); memory != nullptr && walk.width > 1)
                    order_.drop_earlier_reads(page.bytes->ids, when, page.kept, *memory);
            }
        };
        rows.clear();
        if (which.failure) {
            const auto handed = walk.recover(lane, state, fault_of(which), drop_stale);
            if (!handed)
                std::rethrow_exception(which.failure);
            return *handed ? landing::handed : landing::arrived;
        }
        identify(which.got, state);
        if (!walk.take(lane, state, when, drop_stale))
            return landing::arrived;
        if (state.kept.size() == which.got.rows.size() && state.patches == 0) {
            rows.swap(which.got.rows);
        } else {
            for (const std::uint32_t index : state.kept)
                rows.push_back(std::move(which.got.rows[index]));
        }
        return landing::handed;
    }

    void explain(error& caught, const fetch* /*about*/) { detail::attach_report(caught, walk.counts); }

private:
    static steering steer(const Cursor& given, [[maybe_unused]] const walk_plan& plan) {
        if constexpr (is_typed)
            return {given, plan.traits.order};
        else
            return given;
    }

    [[nodiscard]] instant now() const { return detail::steady_now(walk.wanted.options.runtime); }

    /// Any other exception ends the walk, unless the position was one that the source had not given.
    PAGEWALK_COLD static error_details fault_of(const fetch& which) {
        try {
            std::rethrow_exception(which.failure);
        } catch (const error& problem) {
            return problem.details();
        } catch (...) {
            return {};
        }
    }

    PAGEWALK_COLD landing after_failure(fetch& which) {
        error_details fault = fault_of(which);
        if (!fault.transient)
            return landing::arrived;
        const duration delay = which.tries.note_failure(fault, true);
        if (fault.kind == error_kind::throttled)
            parts_->budget.pause(now(), std::min(delay, parts_->retry.max_retry_after));
        if (!which.tries.schedule(fault, delay)) {
            try {
                std::rethrow_exception(which.failure);
            } catch (error& problem) {
                detail::amend(problem, std::move(fault));
                throw;
            }
        }
        detail::notify(walk.wanted.options,
                       {.kind = event_kind::retry, .report = walk.counts, .text = fault.cause});
        return fault.kind == error_kind::throttled || fault.retry_after ? landing::hold_all : landing::retry;
    }

    void identify(page<Row>& got, batch_state& state) const {
        state.facts = {.next = std::move(got.next),
                       .more = got.more,
                       .total = got.total,
                       .fixed_size = parts_->fixed_size,
                       .mark = std::move(got.mark),
                       .time = got.time,
                       .notes = {.end_stated = true, .rows = &got.rows}};
        page_bytes& bytes = state.reuse();
        bytes.ids.resize(got.rows.size());
        constexpr std::size_t most_digits = 20;
        if constexpr (integer_value<key_type<Row>>)
            bytes.body.resize(got.rows.size() * most_digits);
        [[maybe_unused]] char* digits = bytes.body.data();
        for (row_id* id = bytes.ids.data(); const Row& each : got.rows) {
            if constexpr (integer_value<key_type<Row>>) {
                detail::identify(each, *id);
                char* const end = std::to_chars(digits, digits + most_digits, detail::key_part(each)).ptr;
                id->key = {std::exchange(digits, end), end};
            } else {
                *id = detail::identify(each, bytes.keys);
            }
            if (keyed_row<Row> && id->key.empty()) {
                if (!walk.wanted.options.set_aside_bad_rows)
                    fail(error_kind::bad_row, {"row ", id - bytes.ids.data(), " of a page has an empty key"});
                *id = bytes.unusable_row(detail::digest(*id) | 1U, "a row has an empty key");
            }
            ++id;
        }
    }

    std::shared_ptr<parts> parts_;
    std::conditional_t<concurrent, read_order, absent> order_;
};

} // namespace pagewalk::detail
