#pragma once

#include <pagewalk/core/detail/files.hpp>
#include <pagewalk/store/detail/stream_admin.hpp>
#include <pagewalk/store/store.hpp>

#include <concepts>
#include <optional>
#include <string>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk {

/// A store that hands each batch to your callback, and then saves the checkpoint to a file of its own,
/// atomically and synced. The callback must have made the rows durable when it returns. After a crash, and
/// for the margin of every run, it is given rows again, so it should upsert. One file holds one stream.
/// It fails by throwing, or by returning `false`, an error code or an `expected` with no value.
template <std::move_constructible Apply>
class checkpoint_file {
public:
    checkpoint_file(std::string path, Apply apply, std::size_t longest = detail::longest_record)
        : path_(std::move(path)), apply_(std::move(apply)), longest_(longest) {}

    [[nodiscard]] std::optional<checkpoint> load(const stream_id& stream) const {
        return detail::read_saved(read(), stream, path_);
    }

    template <std::movable Row>
        requires std::invocable<Apply&, const batch<Row>&>
    void commit(const batch<Row>& changes, const std::optional<checkpoint>& expected) {
        detail::require_unmoved(changes.stream(), load(changes.stream()), expected);
        if ((!detail::all_rows(changes).empty() || !changes.removals().empty()) && !apply(changes))
            detail::fail(error_kind::store,
                         {"the callback of ", path_, " returned a failure, so the checkpoint stays"});
        if (const auto& next = changes.checkpoint())
            detail::replace_file(path_, next->to_string() + '\n');
    }

    [[nodiscard]] detail::lease try_lease(const stream_id& /*its only stream*/) const {
        return detail::try_lock_file(path_ + ".lock");
    }

    /// Makes the next run start from the beginning.
    void forget_checkpoint(const stream_id& /*its only stream*/) { detail::remove_file(path_); }

    /// The file's stream, if it has a checkpoint. The rows are yours, so none are counted.
    [[nodiscard]] std::vector<stored_stream> streams() const {
        const auto text = read();
        if (!text)
            return {};
        stored_stream found = detail::describe_stream({}, 0, text);
        if (found.checkpoint)
            found.stream = found.checkpoint->stream();
        return {found};
    }

    /// Removes the checkpoint if it is this stream's, and returns whether it was.
    bool drop(const stream_id& stream) {
        const auto held = detail::require_lease(try_lease(stream), stream);
        const auto all = streams();
        if (all.empty() || all.front().stream != stream)
            return false;
        forget_checkpoint(stream);
        return true;
    }

    /// Gives the checkpoint of `from` to `to`.
    void rename(const stream_id& from, const stream_id& to) {
        detail::require_new_name(from, to);
        const auto held = detail::require_lease(try_lease(from), from);
        const auto saved = load(from);
        detail::require_renamable(from, saved.has_value(), to, false);
        detail::replace_file(path_, detail::renamed(*saved, to).to_string() + '\n');
    }

private:
    [[nodiscard]] std::optional<std::string> read() const {
        auto text = detail::read_file(path_, longest_);
        if (text && text->size() > longest_)
            detail::fail(error_kind::limit,
                         {path_, " is longer than ", longest_, " bytes (`longest`), so it is no checkpoint"});
        return text;
    }

    /// Returns false if the callback's result says that it failed.
    template <class Row>
    bool apply(const batch<Row>& changes) {
        using result = std::remove_cvref_t<std::invoke_result_t<Apply&, const batch<Row>&>>;
        if constexpr (std::same_as<result, bool>) {
            return apply_(changes);
        } else if constexpr (std::same_as<result, std::error_code> || std::same_as<result, std::errc>) {
            return apply_(changes) == result();
        } else if constexpr (requires(result outcome) { outcome.has_value(), outcome.error(); }) {
            return apply_(changes).has_value();
        } else {
            static_assert(
                !requires(result promised) { promised.wait(), promised.get(); },
                "pagewalk: the callback of checkpoint_file must have stored the rows when it returns, "
                "so wait for this future inside it");
            static_cast<void>(apply_(changes));
            return true;
        }
    }

    std::string path_;
    Apply apply_;
    std::size_t longest_;
};

} // namespace pagewalk
