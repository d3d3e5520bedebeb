#pragma once

#include <pagewalk/core/page.hpp>
#include <pagewalk/json/field.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <utility>

namespace pagewalk {

struct timestamp_settings {
    time_unit unit = time_unit::rfc3339;
    std::optional<std::chrono::minutes> zone{}; ///< East of UTC, for texts that name no zone.
    /// Keep a row whose version is null or missing, instead of failing. It never moves a watermark.
    bool keep_missing = false;
    std::string pattern{}; ///< As in `time_format`. Bounds are spelled by it too.
};

struct sequence_settings {
    bool keep_missing = false; ///< As in `timestamp_settings`.
};

namespace detail {

struct version_layout {
    field at{};
    version_kind kind = version_kind::none;
    time_format format{};
    bool keep_missing = false;
};

/// Where a row's version stands. Its type says what kind it is, and whether the list is sorted by it.
template <version_kind Kind, order Order = order::other>
struct version_field {
    version_layout layout{};
};

} // namespace detail

/// The rows' version is the instant at this field.
inline detail::version_field<version_kind::time> timestamp(field at,
                                                           const timestamp_settings& settings = {}) {
    time_format format{settings.unit, settings.zone, settings.pattern};
    detail::require_format(format);
    return {{std::move(at), version_kind::time, std::move(format), settings.keep_missing}};
}

/// The rows' version is the integer at this field, from a counter that the whole list shares.
inline detail::version_field<version_kind::integer> sequence(field at,
                                                             const sequence_settings& settings = {}) {
    return {{std::move(at), version_kind::integer, {}, settings.keep_missing}};
}

/// Declares that the list is sorted by this version, rising. Every page is checked against it.
template <version_kind Kind>
detail::version_field<Kind, order::oldest_first> oldest_first(detail::version_field<Kind> by) {
    return {std::move(by.layout)};
}

/// Declares that the list is sorted by this version, falling. Every page is checked against it.
template <version_kind Kind>
detail::version_field<Kind, order::newest_first> newest_first(detail::version_field<Kind> by) {
    return {std::move(by.layout)};
}

} // namespace pagewalk
