// Defines what stream_admin.hpp declares.

#include <algorithm>

namespace pagewalk::detail {

stored_stream describe_stream(stream_id stream, std::uint64_t rows, const std::optional<std::string>& saved) {
    stored_stream found{.stream = std::move(stream), .rows = rows};
    try {
        if (saved)
            found.checkpoint = checkpoint::parse(*saved, saved->size());
    } catch (const error& problem) {
        found.problem = problem.what();
    }
    return found;
}

lease require_lease(lease taken, const stream_id& stream) {
    if (!taken) {
        throw error({.kind = error_kind::conflict,
                     .cause = cat({"someone else holds the stream \"", stream.to_string(), "\""}),
                     .transient = true});
    }
    return taken;
}

void require_new_name(const stream_id& from, const stream_id& to) {
    if (to == stream_id{} || to == from)
        fail(error_kind::bad_setting,
             {"the stream \"", from.to_string(), "\" needs another name to be renamed to"});
}

void require_renamable(const stream_id& from, bool exists, const stream_id& to, bool target_in_use) {
    if (!exists)
        fail(error_kind::bad_setting, {"the store has no stream \"", from.to_string(), "\""});
    if (target_in_use)
        fail(error_kind::conflict,
             {"the stream \"", to.to_string(), "\" has rows or a checkpoint; drop it first"});
}

std::vector<stored_stream> by_name(std::vector<stored_stream> all) {
    std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.stream < b.stream; });
    return all;
}

} // namespace pagewalk::detail
