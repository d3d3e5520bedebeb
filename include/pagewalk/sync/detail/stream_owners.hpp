#pragma once

// Keeps each stream with the parent that it belongs to. A stream is named by its request, which may hold a
// parent's name, and names move: so the store's links decide whose rows a stream holds.
//
// Every change leaves the links true, so the next run finishes what a crash has cut short.

#include <pagewalk/store/stream_link.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace pagewalk::detail {

/// What a tree needs of a store, whatever its rows.
struct linked_streams {
    virtual ~linked_streams() = default;

    virtual void link(const stream_link& link) = 0;
    virtual void unlink(const stream_link& link) = 0;
    virtual std::vector<stream_link> links_to(const stream_id& stream) = 0;
    virtual std::vector<stream_link> links_under(const stream_id& parent,
                                                 const std::optional<std::string>& key) = 0;

    virtual bool has_row(const stream_id& stream, const std::string& key) = 0;
    virtual void forget_checkpoint(const stream_id& stream) = 0;
    /// Returns how many rows the stream held.
    virtual std::uint64_t erase(const stream_id& stream) = 0;
    /// Returns false if the store cannot, or `to` is in use.
    virtual bool rename(const stream_id& from, const stream_id& to) = 0;
    virtual void note_run(const stream_id& stream, const stream_run& run) = 0;
};

enum class claim : std::uint8_t {
    granted,
    renamed,   ///< It holds rows that were read under another name, and may be another list's.
    shared,    ///< It has had its turn in this run.
    contested, ///< Another parent has a part in it. Ask again once all are listed, and no stream is being
               ///< written.
};

class stream_owners {
public:
    /// `store` must outlive it. With none, it only tells which streams have had their turn.
    explicit stream_owners(linked_streams* store) : store_(store) {}

    /// Is told of a stream that was granted in this run, before it goes.
    std::function<void(const stream_id&)> before_erase;
    /// Is told how many rows a link's stream held.
    std::function<void(const stream_link&, std::uint64_t)> after_erase;

    /// `root` is the stream at the top of the link's tree.
    PAGEWALK_DECL claim take(const stream_link& wanted, const stream_id& root, bool all_listed);
    /// Until this is called, each run finds a stream `renamed` again.
    PAGEWALK_DECL void note_reconciled(const stream_link& link);
    /// Returns false if it has had its turn.
    bool take_root(const stream_id& stream) { return taken_.insert(stream).second; }

    [[nodiscard]] PAGEWALK_DECL std::optional<stream_link> stored_link(const stream_link& like) const;

    /// Removes all that stands below a parent.
    PAGEWALK_DECL void release_under(const stream_id& parent, const std::optional<std::string>& key);

    /// The same for each parent that is neither `listed` nor stored.
    PAGEWALK_DECL void sweep(const stream_id& parent, const std::set<std::string>& listed);

private:
    PAGEWALK_DECL void release(const stream_link& link);
    PAGEWALK_DECL void set_aside(const stream_id& stream);
    [[nodiscard]] PAGEWALK_DECL stream_id root_of(stream_id stream) const;

    linked_streams* store_;
    std::set<stream_id> taken_;
    std::set<stream_id> settled_; // Granted after a contest, which gives a stream a second turn.
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/stream_owners.ipp>
#endif
