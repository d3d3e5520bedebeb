#pragma once

#include <pagewalk/core/detail/text.hpp>
#include <pagewalk/core/error.hpp>

#include <string>
#include <string_view>

namespace pagewalk::detail {

/// A view that a SQL store is asked to make.
struct sql_view {
    sql_view(std::string_view plain_name, std::string_view select) {
        for (const char c : plain_name)
            name.append(c == '"' ? 2 : 1, c);
        name = cat({"\"", name, "\""});
        create = cat({"CREATE VIEW ", name, " AS ", select});
    }

    /// Whether `existing`, the definition of what has this name now, is another. Throws if it is not ours.
    [[nodiscard]] bool replaces(std::string_view existing) const {
        if (existing != create && existing.find("pagewalk_rows r") == std::string_view::npos)
            fail(error_kind::store,
                 {"the database has a table or view ", name, " of its own; give the list another name"});
        return existing != create;
    }

    std::string name; ///< In quotes.
    std::string create;
};

} // namespace pagewalk::detail
