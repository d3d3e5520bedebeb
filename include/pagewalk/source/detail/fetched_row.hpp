#pragma once

#include <pagewalk/json/row.hpp>

#include <optional>

namespace pagewalk::detail {

/// What asking for one row came to.
struct fetched_row {
    std::optional<owned_row> row{}; ///< Nothing on a 404 or 410.
    /// The API itself said that there is none. A 404 that is empty or HTML may be a proxy's or a router's.
    bool denied_by_api = false;
};

} // namespace pagewalk::detail
