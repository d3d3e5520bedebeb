#pragma once

#include <pagewalk/core/error.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk {

namespace detail {

/// The parts of a URL or relative reference (RFC 3986, appendix B), without its fragment.
struct url_parts {
    std::string_view scheme;
    std::optional<std::string_view> authority;
    std::string_view path;
    std::optional<std::string_view> query;

    PAGEWALK_DECL explicit url_parts(std::string_view text);

    [[nodiscard]] PAGEWALK_NOINLINE std::string to_string() const {
        return cat({scheme, scheme.empty() ? "" : ":", authority ? "//" : "", authority.value_or(""), path,
                    query ? "?" : "", query.value_or("")});
    }
};

PAGEWALK_DECL std::string without_dot_segments(std::string_view path);

/// Escapes what may stand nowhere in a request's URL, such as a space, and leaves the rest as it is.
inline std::string legal_url(std::string_view text) {
    return percent_encoded(text, "%:/?[]@!$&'()*+,;=|{}");
}

/// Resolves `reference` against the absolute URL `base` (RFC 3986, section 5.2).
PAGEWALK_DECL std::string resolve_url(std::string_view base, std::string_view reference);

/// `scheme://host:port` in lower case. Empty for all but a plain http or https URL, so that no URL
/// that a transport might read otherwise, such as one with a user name, passes for a known origin.
PAGEWALK_DECL std::string origin_of(std::string_view url);

/// `url` without the parameters that have this name or this value. An empty one matches none.
PAGEWALK_DECL std::string without_params(std::string_view url, std::string_view name,
                                         std::string_view value = {});

/// The text of the first parameter of this name. A plus is a space, as servers read it.
PAGEWALK_DECL std::optional<std::string> query_value(std::string_view url, std::string_view name);

/// `url` without the parameter `name`, and then with it at the end if `value` is given.
PAGEWALK_DECL std::string with_query(std::string_view url, std::string_view name,
                                     std::optional<std::string_view> value);

/// `path` below `base`, whose own path and query are kept.
PAGEWALK_DECL std::string join_url(std::string_view base, std::string_view path);

PAGEWALK_DECL std::string path_segment(std::string_view text);

/// Text or an integer.
template <class T>
concept path_part = std::integral<T> || std::convertible_to<const T&, std::string_view>;

} // namespace detail

/// Joins segments with slashes. Each stays one segment whatever it holds: `path("users", id, "orders")`.
template <detail::path_part First, detail::path_part... Rest>
std::string path(const First& first, const Rest&... rest) {
    std::string out = detail::path_segment(detail::cat({first}));
    ((out += '/', out += detail::path_segment(detail::cat({rest}))), ...);
    return out;
}

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/url.ipp>
#endif
