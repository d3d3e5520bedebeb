#pragma once

#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/core/options.hpp>
#include <pagewalk/cursor/cursor.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a source is, apart from how its pages are fetched, and what the reader of one walk wants.
namespace pagewalk::detail {

struct erased_cursor;
struct erased_policy;
struct mark_keeper;
struct walk_request;

/// How a source is walked, apart from how its pages are fetched.
struct walk_plan {
    stream_id stream{};
    source_traits traits{};
    std::shared_ptr<const erased_cursor> cursor{}; ///< Over HTTP. Any other source holds its own.
    bool rereads = false;
    bool reads_ahead = false; ///< The cursor can name pages before it has read those before them.
    std::shared_ptr<const erased_policy> policy{}; ///< Null for a plain listing.
    std::unique_ptr<mark_keeper> (*open_keeper)(const walk_plan&, const walk_request&) = nullptr;
    std::string policy_name{};
    bool saves_midway = false;
    bool marks_from_page = false;  ///< As `detail::marks_from_page`.
    bool misses_no_change = false; ///< The server's own token brings whatever changes during the walk.

    bool has_content = true;    ///< Rows can be told apart beyond key and version.
    bool filters_since = false; ///< The server is sent `since`...
    bool filters_until = false; ///< ...and `until`.
    duration since_slack{};     ///< How far before `since` an obedient server's rows may lie.
    bool stable_order = false;  ///< As in `endpoint`.
    bool never_deletes = false;
    trust_settings trust{};
    bool partial = false; ///< As in `endpoint`.
    time_format times{};  ///< How rows spell their versions.
    /// The text of the version in a row's JSON; empty if it has none. Null for rows that are not JSON.
    std::function<std::string(std::string_view)> version_text{};
    bool versions_may_lack = false; ///< Under `keep_missing`.
    cap_settings cap{};
    bool local_time = false;    ///< Bounds name no zone, so an hour of each year may not exist.
    version earliest{};         ///< As in `bound_rules`.
    bool fetches_by_id = false; ///< A 404 for a key says that the list has no such row.
    bool keyless = false;       ///< Over HTTP. A row that is read again cannot be told from an equal one.
    bool dated = false;         ///< The request holds today's date...
    bool backdated = false;     ///< ...or an earlier one.
    bool anchors = false;       ///< The cursor asks again from a version.

    [[nodiscard]] bool over_http() const { return static_cast<bool>(version_text); }
    [[nodiscard]] bool capped() const { return cap.rows > 0 || cap.span != duration::zero(); }

    [[nodiscard]] duration replica_lag() const {
        return trust.replica_lag.value_or(std::chrono::seconds(over_http() ? 10 : 0));
    }

    template <class Cursor>
    void describe_cursor(const Cursor& given) {
        detail::require_fitting_cursor<Cursor>();
        reads_ahead = detail::reads_ahead<Cursor> && !capped();
        rereads = detail::rereads<Cursor>;
        anchors = rereads && requires { Cursor::needs; };
        if constexpr (requires { &shipped_cursor<Cursor>::rereads; }) // Its settings decide.
            rereads = shipped_cursor<Cursor>::rereads(given);
    }

    /// Defined in erased_cursor.hpp and mark_keeper.hpp.
    template <class Cursor>
    void set_cursor(Cursor given);
    template <class Policy, bool OverHttp = true>
    void set_policy(Policy given);
};

/// What the reader of one walk wants.
struct walk_request {
    pagewalk::options options{};
    bool as_batches = false; ///< With checkpoints, and with removals and patches set apart.
    bool dedupe = false;
    std::optional<checkpoint> saved{};
    std::optional<checkpoint>
        stored{}; ///< Though the walk does not start there, it must be of the same list.
    std::shared_ptr<const std::vector<std::string>> declared{}; ///< Fields to note while parsing.
    bool stops_early = false; ///< The reader wants only the first rows, so little is read ahead.
    bool whole_rows = false;  ///< The first read of a key is the whole row, though the list has patches.
    bool needs_end = false;   ///< It is of no use unless it catches up with the writers.
    std::optional<std::string> item{}; ///< Over HTTP, read only the row of this id.
};

} // namespace pagewalk::detail
