#pragma once

#include <pagewalk/detail/system/files.hpp>
#include <pagewalk/store/store.hpp>

#include <cerrno>
#include <concepts>
#include <optional>
#include <string>
#include <utility>

#include <unistd.h>

namespace pagewalk {

/// A store that hands each batch to your callback, and then saves the checkpoint to a file of its own,
/// atomically and synced. The callback must have made the rows durable when it returns. After a crash, and
/// for the margin of every run, it is given rows again, so it should upsert. One file holds one stream.
template <std::move_constructible Apply>
class checkpoint_file {
public:
    checkpoint_file(std::string path, Apply apply, std::size_t longest = detail::longest_record)
        : path_(std::move(path)), apply_(std::move(apply)), longest_(longest) {}

    [[nodiscard]] std::optional<checkpoint> load(const stream_id& stream) const {
        const auto text = detail::read_file(path_, longest_);
        if (text && text->size() > longest_)
            detail::fail(error_kind::limit,
                         {path_, " is longer than ", longest_, " bytes (`longest`), so it is no checkpoint"});
        return detail::read_saved(text, stream, path_);
    }

    template <std::movable Row>
        requires std::invocable<Apply&, const batch<Row>&>
    void commit(const batch<Row>& changes, const std::optional<checkpoint>& expected) {
        detail::require_unmoved(changes.stream(), load(changes.stream()), expected);
        if (!detail::all_rows(changes).empty() || !changes.removals().empty())
            apply_(changes);
        if (const auto& next = changes.checkpoint())
            detail::replace_file(path_, next->to_string() + '\n');
    }

    [[nodiscard]] detail::lease try_lease(const stream_id& /*its only stream*/) const {
        return detail::try_lock_file(path_ + ".lock");
    }

    /// Makes the next run start from the beginning.
    void forget_checkpoint(const stream_id& /*its only stream*/) {
        if (::unlink(path_.c_str()) != 0 && errno != ENOENT)
            detail::fail_file("remove", path_);
    }

private:
    std::string path_;
    Apply apply_;
    std::size_t longest_;
};

} // namespace pagewalk
