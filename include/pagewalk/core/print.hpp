#pragma once

#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/core/error.hpp>
#include <pagewalk/core/options.hpp>
#include <pagewalk/core/page.hpp>
#include <pagewalk/core/version.hpp>

#include <concepts>
#include <iosfwd>
#include <string>
#include <string_view>
#include <version>

#ifdef __cpp_lib_format
#include <format>
#endif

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

PAGEWALK_DECL std::string event_line(const event& what);

/// `text(value)` gives the text of a type that prints. Each module specialises it for its own.
template <class T>
struct printer {};

template <class T>
concept has_text = requires(const T& value) { printer<T>::text(value); };

template <class T, class... Types>
concept one_of = (std::same_as<T, Types> || ...);

/// The names of an enum's values from 0 on, with a space between each two.
template <class Enum>
inline constexpr std::string_view enumerators{};
template <>
inline constexpr std::string_view enumerators<event_kind> =
    "request retry wait page set_aside checkpoint written removed trace";
template <>
inline constexpr std::string_view enumerators<change> = "upsert patch removal";
template <>
inline constexpr std::string_view enumerators<order> = "other oldest_first newest_first";
template <>
inline constexpr std::string_view enumerators<version_kind> = "none time integer";
template <>
inline constexpr std::string_view enumerators<time_unit> =
    "rfc3339 epoch_seconds epoch_millis epoch_micros epoch_nanos";

template <class Enum>
    requires(!enumerators<Enum>.empty())
struct printer<Enum> {
    static constexpr std::string_view text(Enum value) {
        std::string_view rest = enumerators<Enum>;
        for (auto before = static_cast<unsigned>(value); before > 0; --before)
            detail::take_until(rest, ' ');
        return rest.empty() ? "unknown" : detail::take_until(rest, ' ');
    }
};

template <one_of<report, completeness, error_kind> T>
struct printer<T> {
    static auto text(const T& value) { return pagewalk::to_string(value); }
};

template <class T>
    requires one_of<T, version, stream_id> || std::derived_from<T, instant>
struct printer<T> {
    static std::string text(const T& value) { return value.to_string(); }
};

template <std::derived_from<error> Error>
struct printer<Error> {
    static std::string text(const error& problem) {
        return cat({pagewalk::to_string(problem.kind()), ": ", problem.what()});
    }
};

template <>
struct printer<event> {
    static std::string text(const event& what) { return event_line(what); }
};

} // namespace detail

/// Text for a log, of any of pagewalk's reports, errors, events and enums, or of an `instant`, `version` or
/// `stream_id`. The wording may change, but for an enumerator's name. They give the same text to a stream, to
/// `std::format` where there is one, and to {fmt} through <pagewalk/core/fmt.hpp>.
template <detail::has_text T>
constexpr auto to_string(const T& value) {
    return detail::printer<T>::text(value);
}

template <detail::has_text T, std::same_as<char> Char>
std::basic_ostream<Char>& operator<<(std::basic_ostream<Char>& out, const T& value) {
    return out << detail::printer<T>::text(value);
}

} // namespace pagewalk

#ifdef __cpp_lib_format
/// It takes the format of a string, such as `{:>12}`.
template <pagewalk::detail::has_text T>
struct std::formatter<T, char>
    : std::formatter<std::string_view, char> { // NOLINT(*-std-namespace-modification)
    template <class Context>
    auto format(const T& value, Context& context) const {
        return std::formatter<std::string_view, char>::format(pagewalk::detail::printer<T>::text(value),
                                                              context);
    }
};
#endif

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/print.ipp>
#endif
