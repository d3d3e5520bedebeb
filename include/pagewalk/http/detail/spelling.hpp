#pragma once

#include <pagewalk/core/detail/macros.hpp>

#include <cstdint>
#include <string>
#include <string_view>

// The text in which a value is sent, as `param::spelled` describes it.
namespace pagewalk::detail {

struct param_access;

struct spelling {
    std::string text{}; ///< Empty if the value is sent as it is.
    std::string joiner{};
    std::string before{};
};

/// The rows that a request asks for. A size of 0 is none.
struct page_extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

/// A JSON string's text, or any other value as it stands.
PAGEWALK_DECL std::string scalar_text(std::string_view json);

PAGEWALK_DECL void require_placeholder(const spelling& how);
PAGEWALK_DECL bool names_extent(const spelling& how);

} // namespace pagewalk::detail
