#pragma once

#include <pagewalk/core/cancellation.hpp>
#include <pagewalk/http/headers.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <string>

namespace pagewalk {

namespace detail {

inline constexpr duration default_timeout = std::chrono::minutes(2);
inline constexpr std::size_t default_body_bytes = std::size_t{256} << 20U;
inline constexpr std::size_t default_header_bytes = std::size_t{256} << 10U;

[[noreturn]] PAGEWALK_COLD inline void fail_too_large(const char* part, std::size_t most) {
    fail(error_kind::limit,
         {"the reply's ", part, " is larger than ", most, " bytes (`limits.", part, "_bytes`)"});
}

inline void require_sendable(const headers& lines) {
    for (const name_value& line : lines) {
        if (line.name.empty() || percent_encoded(line.name, "!#$%&'*+^`|") != line.name)
            fail(error_kind::bad_setting,
                 {"a header's name is empty or holds a character that is not allowed"});
        if (line.value.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos)
            fail(error_kind::bad_setting,
                 {"the value of the header ", line.name, " holds a line break or NUL"});
    }
}

} // namespace detail

/// One HTTP request. The limits are the transport's to enforce.
struct request {
    std::string method = "GET";
    std::string url{};
    pagewalk::headers headers{};
    std::string body{};
    /// Whether sending it twice is harmless. If not, nothing may repeat it, the transport included.
    bool replayable = true;
    duration timeout = detail::default_timeout;              ///< For the whole exchange.
    std::size_t max_body_bytes = detail::default_body_bytes; ///< After decompression.
    std::size_t max_header_bytes = detail::default_header_bytes;
    cancellation cancel{};
    /// The reply's format, such as CSV, cannot show that it was cut. Only the transport can tell, and that
    /// includes a compressed stream that stops before its end.
    bool open_ended = false;
};

struct response {
    int status = 200;
    pagewalk::headers headers{};
    std::string body{}; ///< Decompressed.
};

/// Sends one request and gives the whole response, whatever its status. It follows no redirect and
/// repeats nothing. If no whole response arrives it throws an `error` of kind `transport`, with `transient`
/// set where another try may help.
///
/// It is any callable `response(const request&)`, or `void(const request&, response&)`, which is
/// handed an empty response whose memory is reused. Shipped: `curl_transport`, `testing::server`.
template <class T>
concept transport = std::invocable<T&, const request&, response&> || requires(T& send, const request& one) {
    { send(one) } -> std::convertible_to<response>;
};

} // namespace pagewalk
