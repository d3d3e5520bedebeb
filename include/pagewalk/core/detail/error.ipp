// Defines what core/error.hpp declares.

namespace pagewalk {

error::error(error_details details) {
    std::string message = details.cause;
    const auto add = [&message](const char* before, const std::string& part, const char* after = "") {
        if (!part.empty())
            message += detail::cat({before, part, after});
    };
    add(" at ", details.path);
    add(": ", details.code);
    add(details.code.empty() ? ": " : " ", details.vendor_message);
    add(" (", details.request, ")");
    state_ = std::make_shared<const state>(state{std::move(details), printable(message)});
}

error::error(error_kind kind, std::string cause) : error({.kind = kind, .cause = std::move(cause)}) {}

} // namespace pagewalk

namespace pagewalk::detail {

void amend(error& caught, error_details details) {
    const error amended(std::move(details));
    access::state(caught) = access::state(amended);
}

void fail_at(error_kind kind, std::string_view path, std::initializer_list<piece> cause) {
    throw error({.kind = kind, .cause = cat(cause), .path = std::string(path)});
}

void fail(error_kind kind, std::initializer_list<piece> cause) {
    fail_at(kind, {}, cause);
}

} // namespace pagewalk::detail
