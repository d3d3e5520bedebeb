#pragma once

// The statements on links and runs. Adding one does not wait for the disk: the commit of any row that follows
// does.

#include <pagewalk/core/detail/base64.hpp>
#include <pagewalk/store/detail/postgres/streams.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// Fixed by the stored format.
inline std::string whole_name(const stream_id& stream) {
    return cat({percent_encoded(stream.api), " ", percent_encoded(stream.scope), " ",
                percent_encoded(stream.resource), " ", percent_encoded(stream.filter)});
}

inline std::vector<stream_link> links_in(const postgres_result& found) {
    const auto named = [](std::string_view rest) {
        const auto part = [&rest] { return percent_decoded(take_until(rest, ' ')); };
        return stream_id{part(), part(), part(), part()};
    };
    std::vector<stream_link> all;
    for (int i = 0; i < found.size(); ++i) {
        const auto text = [&](int column) { return std::string(found.text(i, column)); };
        all.push_back({named(text(0)), text(1), text(2), text(3), named(text(4))});
    }
    return all;
}

inline std::string select_link_rows(const char* condition) {
    return cat(
        {"SELECT parent_name, raw_key, list, variables, stream_name FROM pagewalk_links WHERE ", condition});
}

inline std::vector<stream_link> links_to(postgres_connection& db, const stream_id& stream) {
    return links_in(db.run(select_link_rows("stream = $1").c_str(), find_stream(db, stream).id));
}

inline std::vector<stream_link> links_under(postgres_connection& db, const stream_id& parent,
                                            const std::optional<std::string>& key) {
    const std::int64_t id = find_stream(db, parent).id;
    if (id == 0)
        return {};
    return links_in(
        key ? db.run(select_link_rows("parent = $1 AND parent_key = $2").c_str(), id, postgres_name(*key))
            : db.run(select_link_rows("parent = $1").c_str(), id));
}

inline void add_link(postgres_connection& db, const stream_link& link) {
    const std::int64_t parent =
        link.parent == stream_id{} ? 0 : find_or_add_stream(db, link.parent, find_stream).id;
    const std::int64_t stream = find_or_add_stream(db, link.stream, find_stream).id;
    db.run(
        "INSERT INTO pagewalk_links (parent, parent_key, list, variables, stream, parent_name, raw_key, "
        "stream_name) VALUES ($1, $2, $3, $4, $5, $6, decode($7, 'base64'), $8) "
        "ON CONFLICT (parent, parent_key, list, md5(variables)) DO UPDATE SET stream = $5, stream_name = $8 "
        "RETURNING set_config('synchronous_commit', 'off', true)",
        parent, postgres_name(link.parent_key), link.list, link.variables, stream, whole_name(link.parent),
        base64(link.parent_key), whole_name(link.stream));
}

inline void remove_link(postgres_connection& db, const stream_link& link) {
    db.run("DELETE FROM pagewalk_links WHERE (parent, parent_key, list, variables) = ($1, $2, $3, $4)",
           find_stream(db, link.parent).id, postgres_name(link.parent_key), link.list, link.variables);
}

inline void rename_links(postgres_connection& db, std::int64_t stream, const stream_id& to) {
    db.run("UPDATE pagewalk_links SET stream_name = $2 WHERE stream = $1", stream, whole_name(to));
    db.run("UPDATE pagewalk_links SET parent_name = $2 WHERE parent = $1", stream, whole_name(to));
}

inline void save_run(postgres_connection& db, const stream_id& stream, const stream_run& run) {
    db.run("INSERT INTO pagewalk_runs SELECT id, $2, $3, $4, $5 FROM pagewalk_streams WHERE id = $1 "
           "ON CONFLICT (stream) DO UPDATE SET (began, took, outcome, problem) = ($2, $3, $4, $5) "
           "RETURNING set_config('synchronous_commit', 'off', true)",
           find_stream(db, stream).id, run.began - instant(), run.took, run.outcome,
           pagewalk::printable(run.problem));
}

} // namespace pagewalk::detail
