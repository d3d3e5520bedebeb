#pragma once

#include <pagewalk/store/detail/sql_view.hpp>
#include <pagewalk/store/detail/sqlite/connection.hpp>

#include <string>
#include <string_view>

namespace pagewalk::detail {

inline bool is_view_due(sqlite_connection& db, std::string_view name, const sql_view& view) {
    auto found =
        db.select("SELECT sql FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type <> 'trigger'", name);
    return !found.next() || view.replaces(found.text(0));
}

/// Views that read it go by its name, and stay. Its triggers go with it, so they are made again.
inline void replace_view(sqlite_connection& db, std::string_view name, const sql_view& view) {
    std::string script = cat({"DROP VIEW IF EXISTS ", view.name, ";\n", view.create});
    for (auto trigger = db.select(
             "SELECT sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND type = 'trigger'", name);
         trigger.next();)
        script += cat({";\n", trigger.text(0)});
    db.run_script(script.c_str());
}

} // namespace pagewalk::detail
