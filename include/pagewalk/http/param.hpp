#pragma once

#include <pagewalk/core/place.hpp>
#include <pagewalk/http/request.hpp>
#include <pagewalk/http/url.hpp>
#include <pagewalk/json/detail/edit.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk::detail {

/// A JSON string's text, or any other value as it stands.
PAGEWALK_DECL std::string scalar_text(std::string_view json);

PAGEWALK_DECL bool names_extent(const spelling& how);

/// What the library's own cursors need of a `param`.
struct param_access {
    /// Writes an offset or page number, whose spelling may name the extent of its page too.
    static void write(const param& where, request& into, std::uint64_t number, const page_extent& page) {
        where.put(into, cat({number}), page);
    }
    static const spelling& spelling_of(const param& where) { return where.spelling_; }
    static bool is_members(const param& where) { return where.place_ == param::place::members; }
    static bool carries_size(const param& where) { return names_extent(where.spelling_); }
    /// Whether writing `later` would wipe out what `earlier` wrote.
    static bool overwrites(const param& later, const param& earlier) {
        return later && later.name_ == earlier.name_ && later.place_ == earlier.place_ &&
               later.spelling_.joiner.empty();
    }
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/param.ipp>
#endif
