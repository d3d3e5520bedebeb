#pragma once

#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/core/error.hpp>
#include <pagewalk/core/version.hpp>

#include <concepts>
#include <iosfwd>
#include <string>
#include <string_view>

namespace pagewalk {

/// The enumerator's name.
constexpr std::string_view to_string(error_kind kind) {
    switch (kind) {
    case error_kind::bad_setting: return "bad_setting";
    case error_kind::transport: return "transport";
    case error_kind::denied: return "denied";
    case error_kind::throttled: return "throttled";
    case error_kind::expired: return "expired";
    case error_kind::page_size: return "page_size";
    case error_kind::refused: return "refused";
    case error_kind::bad_reply: return "bad_reply";
    case error_kind::bad_row: return "bad_row";
    case error_kind::no_progress: return "no_progress";
    case error_kind::broken_contract: return "broken_contract";
    case error_kind::foreign_origin: return "foreign_origin";
    case error_kind::limit: return "limit";
    case error_kind::bad_checkpoint: return "bad_checkpoint";
    case error_kind::conflict: return "conflict";
    case error_kind::absent: return "absent";
    case error_kind::token_expired: return "token_expired";
    case error_kind::store: return "store";
    case error_kind::cancelled: return "cancelled";
    case error_kind::incomplete: return "incomplete";
    case error_kind::outcome_unknown: break;
    }
    return "outcome_unknown";
}

/// One line for a log. Its wording may change.
PAGEWALK_DECL std::string to_string(const report& done);

namespace detail {

template <class T>
concept printable = std::same_as<T, report> || std::same_as<T, completeness> || std::same_as<T, error_kind> ||
                    std::same_as<T, instant> || std::same_as<T, version> || std::same_as<T, stream_id>;

} // namespace detail

template <detail::printable T, std::same_as<char> Char>
std::basic_ostream<Char>& operator<<(std::basic_ostream<Char>& out, const T& value) {
    if constexpr (requires { value.to_string(); })
        return out << value.to_string();
    else
        return out << pagewalk::to_string(value);
}

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/print.ipp>
#endif
