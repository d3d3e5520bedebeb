#pragma once

// How the driver fetches a page over HTTP, and reads its reply.

#include <pagewalk/http/detail/reply_reader.hpp>
#include <pagewalk/json/row.hpp>
#include <pagewalk/source/detail/call_threads.hpp>
#include <pagewalk/source/detail/driver.hpp>
#include <pagewalk/source/detail/item_request.hpp>
#include <pagewalk/source/detail/ranges.hpp>
#include <pagewalk/source/detail/read_order.hpp>

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

namespace pagewalk::detail {

class http_wire {
public:
    using row_type = row;
    static constexpr bool concurrent = true;

    struct fetch : call {
        explicit fetch(http_wire& wire)
            : send(&wire.list_->via().send),
              attempts(wire.list_->via().api, wire.walk.wanted.options, wire.walk.counts) {
            question = &attempts.wire();
            answer = &reply;
            carrier = access::state(*send).identity;
        }

        void make() override { (*send)(*question, reply); }
        /// libcurl runs many calls on the caller's thread, and any other transport gets a thread for each.
        [[nodiscard]] std::shared_ptr<multiplexer> open_multiplexer() const override {
            const auto& open = access::state(*send).open_multiplexer;
            return open ? open() : std::make_shared<call_threads>();
        }

        const any_transport* send;
        exchange attempts;
        response reply;
    };

    PAGEWALK_NOINLINE http_wire(const walk_plan& plan, const walk_request& wanted, std::size_t width,
                                const cancellation& stop, std::shared_ptr<const http_list> list)
        : walk(plan, wanted, width),
          list_(std::move(list)),
          stop_(stop),
          began_(list_->where().today.empty() ? instant() : wanted.options.runtime.now()),
          item_layout_(wanted.item ? std::optional(item_layout(*list_)) : std::nullopt),
          reader_(list_->via().api, item_layout_ ? *item_layout_ : list_->layout(),
                  wanted.options.set_aside_bad_rows) {
        if (wanted.declared)
            reader_.rows().declare(wanted.declared);
    }

    detail::walk<ranges> walk;

    void begin(fetch& made, const page_call& wanted) {
        const auto& item = walk.wanted.item;
        request question = item ? item_request(*list_, *item, stop_) : list_->ask(*wanted.at, stop_, began_);
        walk.route.write(wanted, question);
        if (!item)
            list_->choose_method(question);
        made.attempts.begin(std::move(question), list_->where().form);
    }

    static duration prepare(fetch& which, const dispatcher& via, batch_state& page) {
        const duration delay = which.attempts.prepare(via.never_blocks());
        // The last page's buffer takes the next body, so that one page is in memory, and in cache.
        if (delay == duration::zero() && via.lends_buffers() && page.bytes &&
            page.bytes->body.capacity() > which.reply.body.capacity())
            which.reply.body.swap(page.bytes->body);
        return delay;
    }

    static int status(const fetch& which) { return which.failure ? 0 : which.reply.status; }
    static duration take_delay(fetch& which) { return which.attempts.take_delay(); }
    static void abandon(fetch& which) { which.attempts.landed({}); }

    landing look_at(fetch& which) {
        which.attempts.landed(which.failure ? headers() : which.reply.headers);
        if (which.failure) {
            try {
                std::rethrow_exception(which.failure);
            } catch (error& problem) {
                which.attempts.retry_or_rethrow(problem);
            }
            return landing::retry;
        }
        if (which.attempts.redirect_or_refresh(which.reply))
            return landing::again;
        if (walk.width > 1 && which.reply.status / 100 > 3) {
            try {
                response copy = which.reply;
                page_bytes scratch;
                reader_.read(copy, scratch, which.attempts, walk.wanted.options.runtime.now());
            } catch (const error& problem) {
                if (problem.details().transient)
                    return retry(which, as_fault(problem.details(), which.reply.status));
            }
        }
        return landing::arrived;
    }

    landing read(fetch& which, ranges::lane_type& lane, const read_span& when, batch<row>& into) {
        batch_state& state = access::state(into);
        access::rows(into).clear();
        const landing outcome = read(which, lane, when, state);
        for (std::size_t i = 0; outcome == landing::handed && i < state.kept.size(); ++i)
            access::rows(into).push_back(access::make<row>(row_place{state.bytes.get(), state.kept[i]}));
        return outcome;
    }

    PAGEWALK_COLD void explain(error& caught, const fetch* about) {
        const exchange none(list_->via().api, walk.wanted.options, walk.counts);
        amend(caught, (about != nullptr ? about->attempts : none).finish(caught.details()).details());
    }

private:
    static landing retry(fetch& which, error_details fault) {
        const bool holds_all = fault.kind == error_kind::throttled || fault.retry_after;
        which.attempts.retry(std::move(fault));
        return holds_all ? landing::hold_all : landing::retry;
    }

    /// A page is checked whole before the cursor sees it, so a bad one can be asked for again.
    landing read(fetch& which, ranges::lane_type& lane, const read_span& when, batch_state& state) {
        const auto drop_stale = [this, &when](batch_state& page) {
            if (latest_reads* const memory = walk.picker.memory(); memory != nullptr && walk.width > 1)
                order_.drop_earlier_reads(page.bytes->ids, when, page.kept, *memory);
        };
        std::optional<bool> handed;
        try {
            const reply_state checked =
                reader_.read(which.reply, state.reuse(), which.attempts, walk.wanted.options.runtime.now());
            reader_.require_rows(checked, list_->where().rows_optional && !walk.wanted.item);
            const auto seen = access::make<reply>(checked);
            const auto age = to_integer<std::uint32_t>(trimmed(which.reply.headers.find("Age").value_or("")));
            state.facts = {.time = reader_.server_time(),
                           .notes = {.age = std::chrono::seconds(age.value_or(0)),
                                     .access = walk.replies == 0 ? which.attempts.access_print() : 0}};
            if (!walk.wanted.item)
                list_->read(seen, walk.replies == 0 && !walk.resumed, state.facts);
            walk.route.read(lane, seen, state.facts);
        } catch (const error& problem) {
            error_details fault = as_fault(problem.details(), which.reply.status);
            if (fault.kind != error_kind::token_expired)
                handed = walk.recover(lane, state, fault, drop_stale);
            if (!handed)
                return retry(which, std::move(fault));
        }
        const std::size_t most = list_->via().api.traffic.limits.token_bytes;
        if ((state.facts.next && state.facts.next->size() > most) ||
            (state.facts.mark && state.facts.mark->size() > most))
            fail(error_kind::limit,
                 {"the server's token is longer than ", most, " bytes (`limits.token_bytes`)"});
        if (!(handed ? *handed : walk.take(lane, state, when, drop_stale)))
            return landing::arrived;
        const auto leaks = [&](const std::string& mark) {
            return which.attempts.hidden().leak_into(mark, list_->via().api.base_url);
        };
        if (state.checkpoint &&
            (leaks(state.checkpoint->mark()) || leaks(access::state(*state.checkpoint).doubted)))
            fail(error_kind::bad_reply, {"the server's token holds a credential, so it cannot be saved"});
        return landing::handed;
    }

    std::shared_ptr<const http_list> list_;
    cancellation stop_;
    instant began_;
    std::optional<row_layout> item_layout_;
    reply_reader reader_;
    read_order order_;
};

} // namespace pagewalk::detail
