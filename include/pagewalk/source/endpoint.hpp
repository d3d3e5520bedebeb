#pragma once

#include <pagewalk/core/page.hpp>
#include <pagewalk/core/version.hpp>
#include <pagewalk/http/param.hpp>
#include <pagewalk/json/decoder.hpp>
#include <pagewalk/json/field.hpp>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace pagewalk {

/// How an endpoint's `since` and `until` filters work.
struct bound_rules {
    bool inclusive = true; ///< Rows exactly at a bound are listed. If not, a little more is asked for.
    version earliest{};    ///< Sent as `since` when there is no watermark yet.
    /// The finest step that the filter takes, such as a second or a day. Bounds are rounded outwards.
    duration resolution{};
    /// Spells a bound. By default it is a number if the rows' versions are, and else RFC 3339 in their
    /// `zone`.
    std::function<std::string(const version&)> spell{};
    /// Spells a bound as in `time_format`, in the rows' `zone`, and rounds it outwards to what the pattern
    /// holds. The rows' own pattern by default.
    std::string pattern{};
};

/// How one row is fetched, at `{path}/{id}`.
struct item_rules {
    std::string row{};               ///< The JSON Pointer of the row in the reply; the root by default.
    std::vector<name_value> query{}; ///< The list's own query is not sent.
    /// The id is the row's key, and the server answers 404 or 410 only if there is no such row. Only then
    /// does `refresh` remove it.
    bool absent_is_deleted = false;
};

/// The day on which a walk begins, for a request that needs it. It is no part of the stream's name.
struct date_param {
    pagewalk::param param{};
    int days = 0;                     ///< Added to it: -1 is yesterday.
    std::string pattern = "%Y-%m-%d"; ///< As in `time_format`. It spells the day's first moment.
    std::chrono::minutes zone{};      ///< East of UTC.
};

/// One list of an API. Designated initialisers must keep this order.
struct endpoint {
    std::string path{};              ///< Below the base URL. Use `pagewalk::path` if a part comes from data.
    std::vector<name_value> query{}; ///< Plain text; it is escaped for you.
    pagewalk::headers headers{};
    std::string body{}; ///< JSON. With one, the list is read by POST.

    std::string rows{}; ///< The JSON Pointer of the array of rows; the root by default. `*` is every element.
    std::string each{}; ///< Where the row stands in each element, such as GraphQL's `/node`.
    bool rows_optional = false; ///< The server leaves an empty array out, or sends no body.
    bool json_lines = false;    ///< The body is one row a line.
    key_fields key = "/id";     ///< With `{}`, a sync replaces the whole list.

    // End signals. Any of them works with any cursor, and a reply that lacks one is an error unless
    // `signals_optional`. The totals may be in the first reply only.
    field more{};      ///< A flag: another page follows.
    field total{};     ///< Rows in the whole list. Of `Content-Range`, the part after the slash.
    field pages{};     ///< Pages in the whole list.
    field remaining{}; ///< Rows after this page.

    param since{}; ///< Filters by version, from below. Without it, old rows are read and dropped.
    param until{}; ///< Filters by version, from above.
    bound_rules bounds{};

    marker removed{};     ///< Marks a row as a tombstone.
    bool partial = false; ///< A row may hold only the fields that changed.

    /// The list is sorted by creation or by key, so no edit moves a row, and `reconcile` may remove by it.
    bool stable_order = false;
    bool never_deletes = false; ///< `reconcile` and `refresh` remove nothing.
    item_rules item{};
    /// What sets this stream apart from others of its path. By default the query, headers and body.
    std::optional<std::string> filter{};
    body_decoder decoder{}; ///< Turns a body of another format into JSON.
    trust_settings trust{}; ///< What you know of the server, and a walk need not confirm.
    /// Marks the last page: a flag such as `{"/done"}`, or a token that is none, such as `{"/cursor", "0"}`.
    marker last{};
    /// A reply may lack an end signal, such as a flag that is left out when false. It then says nothing.
    bool signals_optional = false;
    cap_settings cap{};
    std::vector<std::string> more_rows{}; ///< More arrays, which are read after `rows`.
    std::string removed_rows{};           ///< An array of tombstones, or of their keys alone.
    std::string method{};                 ///< By default GET, or POST if there is a body.
    bool form = false;                    ///< The body's members are sent as a form.
    std::vector<date_param> today{};
};

} // namespace pagewalk
