#pragma once

#include <pagewalk/json/row.hpp>
#include <pagewalk/source/any_source.hpp>
#include <pagewalk/source/detail/walk_state.hpp>

#include <memory>
#include <utility>

namespace pagewalk::detail {

/// A walk that ends with no rows if it begins with `error_kind::absent`. It then gives no checkpoint, and is
/// no witness that a row has gone. Later on that kind is a failure, since the list is not empty.
class unless_absent final : public walker<row> {
public:
    unless_absent(std::unique_ptr<walker<row>> walk, stream_id stream)
        : walk_(std::move(walk)), stream_(std::move(stream)) {}

    void next(batch<row>& into) override {
        take(into, [&] {
            walk_->next(into);
            return true;
        });
    }

    bool poll(batch<row>& into, dispatcher& via) override {
        return take(into, [&] { return walk_->poll(into, via); });
    }

private:
    template <class Read>
    bool take(batch<row>& into, Read read) {
        try {
            const bool has_page = read();
            has_begun_ = has_begun_ || has_page;
            return has_page;
        } catch (const error& problem) {
            if (problem.kind() != error_kind::absent || has_begun_)
                throw;
            into = {};
            batch_state& page = access::state(into);
            page.reuse();
            page.stream = stream_;
            page.last = true;
            page.summary = std::make_shared<const walk_summary>();
            page.report = problem.details().report;
            page.report.absent = 1;
            page.report.completeness = completeness::server_cursor;
            page.report.caught_up = true;
            return true;
        }
    }

    std::unique_ptr<walker<row>> walk_;
    stream_id stream_;
    bool has_begun_ = false;
};

} // namespace pagewalk::detail
