#pragma once

#include <pagewalk/core/page.hpp>
#include <pagewalk/detail/paging/fingerprint_set.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// What a window shares with those accepted before it.
struct membership {
    std::size_t known = 0; ///< Rows of earlier windows.
    bool ends_new = false; ///< The last row is not one of them.
};

/// The rows that a walk by position has accepted, as prints. A print stands for a row at its place in the
/// order. A version fixes that place; without one, only unchanged content does.
class window_memory {
public:
    using prints = std::vector<std::uint64_t>;

    /// `anchors` are the last rows of the walk that this one resumes.
    void start(prints anchors) {
        forget();
        previous_.clear();
        anchors_ = std::move(anchors);
    }

    /// Forgets all but the previous window.
    void forget() {
        seen_.clear();
        anchors_.clear();
        distinct_ = 0;
    }

    /// Takes the window in hand.
    membership look_at(std::span<const row_id> rows) {
        membership found;
        current_.clear();
        seen_.reserve(rows.size() * 4);
        for (const row_id& id : rows) {
            const std::uint64_t place = id.version ? id.version.hash() : id.content;
            current_.push_back(combine(hash_bytes(id.key), by_key_only_ ? 0 : place));
            found.ends_new =
                !seen_.contains(current_.back()) && (anchors_.empty() || !holds(anchors_, fingerprint(id)));
            found.known += found.ends_new ? 0 : 1;
        }
        if (rows.empty())
            return found;
        keyed_ = !rows.front().key.empty();
        placed_ = rows.front().version || rows.front().content != 0;
        return keyed_ ? found : membership{.ends_new = true}; // Rows without a key may be equal.
    }

    /// Counts the window in hand as read.
    void remember() {
        for (const std::uint64_t print : current_) {
            distinct_ += keyed_ && seen_.contains(print) ? 0U : 1U;
            seen_.insert(print);
        }
    }

    /// Counts `following` as read too, and takes it in hand.
    void go_on_to(prints following) {
        current_ = std::move(following);
        remember();
    }

    /// The window in hand becomes the previous one.
    void turn() { previous_.swap(current_); }

    void join_by_key_only() { by_key_only_ = true; }

    [[nodiscard]] const prints& current() const { return current_; }
    [[nodiscard]] std::uint64_t distinct() const { return distinct_; }
    [[nodiscard]] bool resumed() const { return !anchors_.empty(); }
    [[nodiscard]] bool keyed() const { return keyed_; }
    /// Whether the rows have a version or content.
    [[nodiscard]] bool placed() const { return placed_; }

    // These compare the window in hand with the previous one, and are false if either is empty.
    [[nodiscard]] bool begins_alike() const {
        return comparable() &&
               (keyed_ ? current_.front() == previous_.front() : placed_ && current_ == previous_);
    }
    [[nodiscard]] bool begins_otherwise() const { return comparable() && !begins_alike(); }
    [[nodiscard]] bool ends_alike() const { return comparable() && current_.back() == previous_.back(); }
    [[nodiscard]] bool ends_otherwise() const { return comparable() && !ends_alike(); }
    [[nodiscard]] bool ends_in_previous() const { return comparable() && holds(previous_, current_.back()); }
    [[nodiscard]] bool meets_previous() const { return meets(previous_); }

    /// Whether the window in hand shares a row with `other`.
    [[nodiscard]] bool meets(const prints& other) const {
        return std::find_first_of(current_.begin(), current_.end(), other.begin(), other.end()) !=
               current_.end();
    }

    /// Whether rows of the previous window have come again in another order. Ask before `remember`.
    [[nodiscard]] bool reordered(std::size_t known) const {
        auto reached = previous_.begin();
        for (auto print = current_.begin(); known > 0 && print != current_.end(); ++print) {
            if (!seen_.contains(*print))
                continue;
            --known;
            if (const auto later = std::find(reached, previous_.end(), *print); later != previous_.end())
                reached = later;
            else if (std::find(previous_.begin(), reached, *print) != reached)
                return true;
        }
        return false;
    }

private:
    static bool holds(const prints& all, std::uint64_t print) {
        return std::find(all.begin(), all.end(), print) != all.end();
    }

    [[nodiscard]] bool comparable() const { return !current_.empty() && !previous_.empty(); }

    fingerprint_set seen_;
    prints anchors_;
    prints previous_;
    prints current_;
    std::uint64_t distinct_ = 0;
    bool keyed_ = true;
    bool placed_ = true;
    bool by_key_only_ = false;
};

} // namespace pagewalk::detail
