#pragma once

#include <pagewalk/http/detail/exchange.hpp>
#include <pagewalk/http/detail/reply_errors.hpp>
#include <pagewalk/json/detail/find_rows.hpp>
#include <pagewalk/json/detail/page_parser.hpp>

#include <exception>
#include <new>
#include <optional>
#include <string>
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
        : api_(&api), layout_(&layout), parser_(layout, set_aside, api.traffic.limits.rows) {}

    row_reader& rows() { return parser_.reader(); }

    /// The `Date` of the last response.
    [[nodiscard]] std::optional<instant> server_time() const { return server_time_; }

    /// Swaps the body into `page`. The result also points into `answer` and `via`.
    PAGEWALK_NOINLINE reply_state read(response& answer, page_bytes& page, const exchange& via, instant now) {
        const auto date = answer.headers.find("Date");
        server_time_ = date ? read_http_date(*date, now) : std::nullopt;
        check_limits(answer);
        const bool is_pending = is_list() && answer.status == 202;
        if (layout_->decoder && !answer.body.empty() && !is_pending)
            decode(answer);
        page.body.swap(answer.body);
        const std::size_t size = page.body.size();
        reply_state state{answer.status, answer.headers, via.url(), via.secret_param(), via.hidden(), {}};
        empty_ = true;
        if (is_list() && ((answer.status == 204 && size == 0) ||
                          (answer.status == 304 && via.wire().headers.find("If-Modified-Since"))))
            return state;
        if (is_pending)
            throw error(not_ready(answer, now));
        if (is_list() && answer.status / 100 == 2 && size == 0 && is_open_ended(*layout_))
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
        for (std::string_view& problem : page.problems)
            problem = page.keys.keep(via.hidden().hide(problem));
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

    /// Throws unless the reply holds rows where they should be, or rightly has none.
    void require_rows(const reply_state& state, bool optional) {
        const std::string_view rows = state.body.rows;
        found_rows_before_ = found_rows_before_ || !rows.empty();
        if (state.status == 304 || (layout_->json_lines ? !empty_ : rows.starts_with(is_list() ? '[' : '{')))
            return;
        if (optional && (is_blank(state.body) || state.status == 204))
            return;
        const auto seen = access::make<reply>(state);
        const auto elsewhere = is_list() ? find_rows(state.body.document, *layout_) : std::nullopt;
        const bool mistyped = elsewhere && !found_rows_before_ && !layout_->key.parts().empty();
        const std::string_view inner =
            error_on_the_way(state.body.document, layout_->rows, api_->errors.failed);
        if (api_->errors.judge && complains(seen, api_->errors)) {
            if (error_details fault = classify(seen, api_->errors, {}, {}); is_verdict(fault.kind))
                throw error(std::move(fault));
        }
        if (optional && leaves_rows_out(state.body) && !mistyped && inner.empty() &&
            !complains(seen, api_->errors))
            return;
        throw error(
            {.kind = error_kind::bad_reply,
             .cause = describe_missing_rows(state.body, elsewhere),
             .code = first_scalar(seen, api_->errors.code),
             .vendor_message = inner.empty() ? first_scalar(seen, api_->errors.message) : std::string(inner),
             .path = state.body.lacking.empty() ? layout_->rows : std::string(state.body.lacking)});
    }

private:
    [[nodiscard]] bool is_list() const { return !layout_->single; }

    /// Of a reply with no rows, whether it is the empty body of a format that has one.
    [[nodiscard]] bool is_blank(const parsed_body& body) const {
        return is_open_ended(*layout_) && body.document.empty();
    }

    /// Whether the body spells "no rows" in one of the ways that `rows_optional` allows.
    [[nodiscard]] bool leaves_rows_out(const parsed_body& body) const {
        // A decoded body has the same outermost name with rows and without, so another is an error's.
        const std::size_t second_name = layout_->rows.find('/', 1);
        if (layout_->decoder && second_name != std::string::npos && !is_empty_container(body.document) &&
            find_value(body.document, std::string_view(layout_->rows).substr(0, second_name)).empty())
            return false;
        if (!body.lacking.empty())
            return false;
        if (body.rows.empty())
            return body.document.starts_with('{') || is_empty_container(body.document);
        return body.rows == "null" || is_empty_container(body.rows);
    }

    [[nodiscard]] std::string describe_missing_rows(const parsed_body& body,
                                                    const std::optional<std::string>& elsewhere) const {
        if (is_blank(body))
            return "the body is empty; set `rows_optional` if that is how the server sends no rows";
        const std::string hint =
            elsewhere ? cat({" (one stands at \"", excerpt(*elsewhere, 200), "\": should `rows` name it?)"})
                      : "";
        return cat({"expected ", is_list() ? "an array of rows" : "an object", hint, ", found ",
                    type_name(body.rows), layout_->rows.empty() ? " at the root" : ""});
    }

    /// A 202 says that the list is still being made, so its rows, if it has any, may be only some.
    [[nodiscard]] error_details not_ready(const response& answer, instant now) const {
        error_details fault{.kind = error_kind::refused,
                            .cause = "the server answered 202: the list is not ready yet",
                            .transient = true,
                            .status = answer.status};
        if (const auto wait = answer.headers.find("Retry-After"))
            fault.retry_after = read_retry_after(*wait, server_time_.value_or(now));
        return fault;
    }

    /// Replaces the body by its JSON. An error's body that the decoder refuses may be a proxy's, and stays.
    void decode(response& answer) const {
        const bool is_error = answer.status / 100 != 2;
        try {
            answer.body = layout_->decoder(answer.body, answer.headers.find("Content-Type").value_or(""),
                                           api_->traffic.limits.body_bytes);
        } catch (const error&) {
            if (!is_error)
                throw;
        } catch (const std::bad_alloc&) {
            fail(error_kind::limit,
                 {"there is no memory to decode a body of ", answer.body.size(), " bytes"});
        } catch (const std::exception& problem) {
            if (!is_error)
                fail(error_kind::bad_reply, {"the decoder refused the body: ", excerpt(problem.what(), 200)});
        }
        check_limits(answer);
    }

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
    bool empty_ = true;              // The last response held no row.
    bool found_rows_before_ = false; // So `rows` is not mistyped.
};

} // namespace pagewalk::detail
