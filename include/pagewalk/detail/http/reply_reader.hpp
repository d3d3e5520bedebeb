#pragma once

#include <pagewalk/detail/http/exchange.hpp>
#include <pagewalk/detail/http/reply_errors.hpp>
#include <pagewalk/detail/json/page_parser.hpp>

#include <optional>
#include <string_view>

namespace pagewalk::detail {

/// A failure to read a response, as the retry loop takes it. A bad body may be a cut one.
inline error_details as_fault(error_details fault, int status) {
    fault.status = status;
    fault.transient = fault.transient || fault.kind == error_kind::bad_reply;
    return fault;
}

/// Turns a response into a checked reply with its rows, or into the error that it stands for.
class reply_reader {
public:
    /// Both must outlive it.
    reply_reader(const api_settings& api, const row_layout& layout, bool set_aside)
        : api_(&api), layout_(&layout), parser_(layout, set_aside) {}

    row_reader& rows() { return parser_.reader(); }

    /// The `Date` of the last response.
    [[nodiscard]] std::optional<instant> server_time() const { return server_time_; }

    /// Swaps the body into `page`. The result also points into `answer` and `via`.
    PAGEWALK_NOINLINE reply_state read(response& answer, page_bytes& page, const exchange& via, instant now) {
        const auto date = answer.headers.find("Date");
        server_time_ = date ? read_http_date(*date, now) : std::nullopt;
        check_limits(answer);
        page.body.swap(answer.body);
        const std::size_t size = page.body.size();
        reply_state state{answer.status, answer.headers, via.url(), via.secret_param(), via.hidden(), {}};
        empty_ = true;
        if (answer.status == 204 && !layout_->single && size == 0)
            return state;

        std::optional<error> broken;
        try {
            state.body = answer.status / 100 == 2 ? parser_.parse(page) : parser_.check(page);
        } catch (const error& problem) {
            // A bad row may be the server's way of filling in for an error that it names beside the rows.
            if (problem.kind() == error_kind::bad_row && !layout_->json_lines) {
                page.body.resize(size);
                state.body = parser_.check(page);
            }
            broken = problem;
        }
        empty_ = page.ids.empty();
        // In JSON Lines an error comes as a last line, which is no row.
        reply_state judged = state;
        if (layout_->json_lines && !page.ids.empty() &&
            (broken ? broken->kind() == error_kind::bad_row : page.ids.back().unusable))
            judged.body.document = page.texts.back();
        const auto seen = access::make<reply>(judged);
        // One row on its own may well have a member that is named like an error.
        const bool is_the_row = layout_->single && layout_->rows.empty() && !broken;
        if (answer.status / 100 != 2 || (!is_the_row && is_marked(seen, api_->errors.failed)))
            throw error(classify(seen, api_->errors, std::string_view(page.body).substr(0, size),
                                 server_time_.value_or(now)));
        if (broken)
            throw error(*broken);
        return state;
    }

    /// Throws unless the reply holds rows where they should be.
    void require_rows(const reply_state& state, bool optional) const {
        const std::string_view rows = state.body.rows;
        if (layout_->json_lines ? !empty_ : rows.starts_with(layout_->single ? '{' : '['))
            return;
        const auto seen = access::make<reply>(state);
        const bool left_out = (rows.empty() || rows == "null") && state.body.document.starts_with('{');
        if (optional &&
            (layout_->json_lines || state.status == 204 || (left_out && !complains(seen, api_->errors))))
            return;
        throw error(
            {.kind = error_kind::bad_reply,
             .cause = layout_->json_lines
                          ? "the body is empty; set `rows_optional` if that is how the server sends no rows"
                          : cat({"expected ", layout_->single ? "an object" : "an array of rows", ", found ",
                                 type_name(rows), layout_->rows.empty() ? " at the root" : ""}),
             .code = first_scalar(seen, api_->errors.code),
             .vendor_message = first_scalar(seen, api_->errors.message),
             .path = layout_->rows});
    }

private:
    /// For transports that do not.
    void check_limits(const response& answer) const {
        const limits& most = api_->traffic.limits;
        std::size_t header_bytes = 0;
        for (const name_value& line : answer.headers)
            header_bytes += line.name.size() + line.value.size();
        if (header_bytes > most.header_bytes)
            fail_too_large("header", most.header_bytes);
        if (answer.body.size() > most.body_bytes)
            fail_too_large("body", most.body_bytes);
    }

    const api_settings* api_;
    const row_layout* layout_;
    page_parser parser_;
    std::optional<instant> server_time_;
    bool empty_ = true; // The last response held no row.
};

} // namespace pagewalk::detail
