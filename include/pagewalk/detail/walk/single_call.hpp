#pragma once

#include <pagewalk/detail/http/reply_reader.hpp>
#include <pagewalk/detail/walk/http_list.hpp>
#include <pagewalk/json/row.hpp>

#include <optional>
#include <utility>

namespace pagewalk::detail {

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

    /// Calls `before(wait)` before each wait and, with zero, before each attempt; and `sent(status)` after
    /// each, with 0 if no response came.
    template <class Before, class Sent>
    owned_row run(request question, Before before, Sent sent) {
        try {
            exchange_.begin(std::move(question));
            for (;;) {
                const duration delay = exchange_.prepare();
                before(delay);
                if (delay > duration::zero()) {
                    sleep(*settings_, delay);
                } else if (auto fault = attempt(sent); fault) {
                    exchange_.retry(std::move(*fault));
                } else if (!page_.ids.empty()) {
                    return access::make<row>(row_place{&page_, 0}).own();
                }
            }
        } catch (const error& caught) {
            throw exchange_.finish(caught.details());
        }
    }

    /// Of the last response.
    [[nodiscard]] const response& answer() const { return answer_; }

private:
    static row_layout one_row(row_layout layout) {
        layout.single = true;
        layout.json_lines = false;
        return layout;
    }

    template <class Sent>
    std::optional<error_details> attempt(Sent& sent) {
        page_.clear_rows();
        try {
            via_->send(exchange_.wire(), answer_);
        } catch (const error& problem) {
            sent(0);
            exchange_.landed({});
            return problem.details();
        }
        sent(answer_.status);
        exchange_.landed(answer_.headers);
        if (exchange_.redirect_or_refresh(answer_))
            return std::nullopt;
        try {
            reader_.require_rows(reader_.read(answer_, page_, exchange_, settings_->runtime.now()), false);
            return std::nullopt;
        } catch (const error& problem) {
            return as_fault(problem.details(), answer_.status);
        }
    }

    const connection* via_;
    const options* settings_;
    row_layout layout_;
    exchange exchange_;
    reply_reader reader_;
    response answer_;
    page_bytes page_;
};

struct fetched_row {
    std::optional<owned_row> row{}; ///< Nothing on a 404 or 410.
    /// The API itself said that there is none. A 404 that is empty or HTML may be a proxy's or a router's.
    bool denied_by_api = false;
};

inline fetched_row get_row(const connection& via, request question, row_layout layout,
                           const options& settings, report& counts) {
    try {
        return {single_call(via, std::move(layout), settings, counts)
                    .run(std::move(question), [](duration) {}, [](int) {})};
    } catch (const error& problem) {
        const error_details& fault = problem.details();
        if (fault.status != 404 && fault.status != 410)
            throw;
        return {.denied_by_api = fault.status == 410 || !fault.code.empty() || !fault.vendor_message.empty()};
    }
}

} // namespace pagewalk::detail
