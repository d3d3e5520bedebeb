#pragma once

// The statements on links and runs. The caller has the connection to itself.

#include <pagewalk/store/detail/sqlite/rows.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pagewalk::detail {

inline std::vector<stream_link> links_in(sqlite_connection::query found) {
    std::vector<stream_link> all;
    while (found.next()) {
        const auto part = [&found](int column) { return std::string(found.text(column)); };
        all.push_back({{part(0), part(1), part(2), part(3)},
                       part(4),
                       part(5),
                       part(6),
                       {part(7), part(8), part(9), part(10)}});
    }
    return all;
}

/// The query of the links that `condition` holds for.
inline std::string select_links(const char* condition) {
    return cat({"SELECT p.api, p.scope, p.resource, p.filter, parent_key, list, variables, s.api, s.scope, "
                "s.resource, s.filter FROM pagewalk_links JOIN pagewalk_streams s ON s.id = stream "
                "LEFT JOIN pagewalk_streams p ON p.id = parent WHERE ",
                condition});
}

inline std::vector<stream_link> links_to(sqlite_connection& db, const stream_id& stream) {
    static const std::string sql = select_links("stream = ?");
    return links_in(db.select(sql.c_str(), find_stream(db, stream).id));
}

inline std::vector<stream_link> links_under(sqlite_connection& db, const stream_id& parent,
                                            const std::optional<std::string>& key) {
    static const std::string of_all = select_links("parent = ?");
    static const std::string of_one = select_links("parent = ? AND parent_key = ?");
    const std::int64_t id = find_stream(db, parent).id;
    if (id == 0)
        return {};
    return key ? links_in(db.select(of_one.c_str(), id, *key)) : links_in(db.select(of_all.c_str(), id));
}

inline bool add_link(sqlite_connection& db, const stream_link& link) {
    const std::int64_t parent = link.parent == stream_id{} ? 0 : find_or_add_stream(db, link.parent).id;
    return db.change("REPLACE INTO pagewalk_links (parent, parent_key, list, variables, stream) "
                     "VALUES (?, ?, ?, ?, ?)",
                     parent, link.parent_key, link.list, link.variables,
                     find_or_add_stream(db, link.stream).id);
}

inline bool remove_link(sqlite_connection& db, const stream_link& link) {
    return db.change("DELETE FROM pagewalk_links WHERE (parent, parent_key, list, variables) = (?, ?, ?, ?)",
                     find_stream(db, link.parent).id, link.parent_key, link.list, link.variables);
}

inline bool save_run(sqlite_connection& db, const stream_id& stream, const stream_run& run) {
    return db.change("REPLACE INTO pagewalk_runs SELECT id, ?, ?, ?, ? FROM pagewalk_streams WHERE id = ?",
                     (run.began - instant()).count(), run.took.count(), run.outcome, run.problem,
                     find_stream(db, stream).id);
}

inline std::optional<stream_run> last_run(sqlite_connection& db, std::int64_t stream) {
    auto found =
        db.select("SELECT began, took, outcome, problem FROM pagewalk_runs WHERE stream = ?", stream);
    if (!found.next())
        return std::nullopt;
    return stream_run{instant() + duration(found.number(0)), duration(found.number(1)),
                      std::string(found.text(2)), std::string(found.text(3))};
}

} // namespace pagewalk::detail
