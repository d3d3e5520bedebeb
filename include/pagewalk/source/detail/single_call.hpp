#pragma once

#include <pagewalk/http/detail/reply_reader.hpp>
#include <pagewalk/json/row.hpp>
#include <pagewalk/source/detail/fetched_row.hpp>
#include <pagewalk/source/detail/http_list.hpp>

#include <exception>
#include <optional>
#include <string>
#include <utility>

namespace pagewalk::detail {

/// Follows the attempts of a `single_call`. What it throws ends the call.
class attempt_watcher {
public:
    /// Before each wait and, with zero, before each attempt.
    virtual void before(const std::string& /*method*/, duration /*wait*/) {}
    /// After each attempt, with 0 if no response came.
    virtual void after(int /*status*/) {}
    /// Has the last word on whether an error reply is transient.
    virtual void judge(error_details& /*fault*/) {}

    virtual ~attempt_watcher() = default;
};

/// One request whose reply is one row, with the retries, budget and checks that a page gets.
class single_call {
public:
    /// All but `layout` must outlive it.
    single_call(const connection& via, row_layout layout, const options& settings, report& counts)
        : via_(&via),
          settings_(&settings),
          layout_(one_row(std::move(layout))),
          exchange_(via.api, settings, counts),
          reader_(via.api, layout_, false) {}
    single_call(const single_call&) = delete;
    single_call& operator=(const single_call&) = delete;
    ~single_call() = default;

    /// See `exchange::carry_with_body`.
    void carry_with_body(param where, std::string value) {
        exchange_.carry_with_body(std::move(where), std::move(value));
    }

    owned_row run(request question, attempt_watcher& watcher) {
        try {
            exchange_.begin(std::move(question));
            for (;;) {
                status_ = 0;
                watcher.before(exchange_.method(), {}); // So that what it stops is not counted.
                const duration delay = exchange_.prepare();
                watcher.before(exchange_.method(), delay); // A token or a permit may have taken long.
                if (delay > duration::zero())
                    detail::sleep(*settings_, delay);
                else if (attempt(watcher))
                    return access::make<row>(row_place{&page_, 0}).own();
            }
        } catch (error& caught) {
            amend(caught, exchange_.finish(caught.details()).details());
            throw;
        }
    }

    /// What any other exception says, without secrets.
    [[nodiscard]] error_details masked(const std::exception& caught) const {
        return exchange_.finish({.kind = error_kind::transport, .cause = caught.what()}).details();
    }

    /// Of the last response.
    [[nodiscard]] const response& answer() const { return answer_; }
    /// The status that ended the call, or 0. An error's own may be another server's, such as a token's.
    [[nodiscard]] int status() const { return status_; }

private:
    static row_layout one_row(row_layout layout) {
        layout.single = true;
        layout.json_lines = false;
        return layout;
    }

    /// Returns whether it has the row.
    bool attempt(attempt_watcher& watcher) {
        page_.clear_rows();
        try {
            via_->send(exchange_.wire(), answer_);
        } catch (error& problem) {
            watcher.after(0);
            exchange_.landed({});
            exchange_.retry_or_rethrow(problem);
            return false;
        } catch (...) {
            watcher.after(0);
            throw;
        }
        watcher.after(status_ = answer_.status);
        exchange_.landed(answer_.headers);
        if (exchange_.redirect_or_refresh(answer_))
            return false;
        try {
            reader_.require_rows(reader_.read(answer_, page_, exchange_, settings_->runtime.now()), false);
        } catch (const error& problem) {
            error_details fault = as_fault(problem.details(), answer_.status);
            watcher.judge(fault);
            exchange_.retry(std::move(fault));
            return false;
        }
        return !page_.ids.empty();
    }

    const connection* via_;
    const options* settings_;
    row_layout layout_;
    exchange exchange_;
    reply_reader reader_;
    response answer_;
    page_bytes page_;
    int status_ = 0;
};

inline fetched_row get_row(const connection& via, request question, row_layout layout,
                           const options& settings, report& counts) {
    single_call call(via, std::move(layout), settings, counts);
    try {
        attempt_watcher nobody;
        return {call.run(std::move(question), nobody)};
    } catch (const error& problem) {
        if (call.status() != 404 && call.status() != 410)
            throw;
        const error_details& fault = problem.details();
        return {.denied_by_api =
                    call.status() == 410 || !fault.code.empty() || !fault.vendor_message.empty()};
    }
}

} // namespace pagewalk::detail
