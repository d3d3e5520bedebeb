#pragma once

#include "check.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace check {

/// A scripted API whose rows lie at `/rows`, and are tombstones if they have `"gone":true`.
class feed {
public:
    explicit feed(std::string tenant = "first")
        : api_(http,
               {.base_url = base_url, .scope = std::move(tenant), .traffic = {.retry = {.attempts = 1}}}) {}
    feed(const feed&) = delete;
    feed& operator=(const feed&) = delete;
    ~feed() = default;

    /// Queues the last page of a walk.
    feed& last(const std::string& rows, const std::string& token = "t") {
        http.then(ok(R"({"rows":[)" + rows + R"(],"token":")" + token + "\"}"));
        return *this;
    }

    /// Queues a page that another follows.
    feed& more(const std::string& rows) {
        http.then(ok(R"({"rows":[)" + rows + R"(],"next":"p)" + std::string(++pages_, 'x') + "\"}"));
        return *this;
    }

    /// Queues a listing of one page twice, for a reconcile that needs its second witness.
    feed& twice(const std::string& rows) { return last(rows).last(rows); }

    feed& status(int code) {
        http.then({.status = code, .body = "{}"});
        return *this;
    }

    /// The changes since a sync token.
    [[nodiscard]] pagewalk::http_source changes(pagewalk::endpoint where = {}) const {
        return pagewalk::changes(api_.list(completed(std::move(where)), cursor()),
                                 pagewalk::sync_token({.at = "/token", .param = "since"}));
    }

    /// The same stream, with no checkpoint.
    [[nodiscard]] pagewalk::http_source list(pagewalk::endpoint where = {.stable_order = true}) const {
        return api_.list(completed(std::move(where)), cursor());
    }

    [[nodiscard]] pagewalk::stream_id stream() const { return list().stream(); }
    [[nodiscard]] const pagewalk::api& api() const { return api_; }

    script http;

private:
    static pagewalk::endpoint completed(pagewalk::endpoint where) {
        where.path = "items";
        where.rows = "/rows";
        where.removed = {.at = "/gone"};
        where.trust.replica_lag = where.trust.replica_lag.value_or(0s);
        return where;
    }

    static pagewalk::by_token cursor() { return pagewalk::by_token({.next = "/next", .param = "cursor"}); }

    pagewalk::api api_;
    std::size_t pages_ = 0;
};

/// Rows for a `feed`, one for each letter: `{"id":"a","v":1},{"id":"b","v":1}`.
inline std::string items(std::string_view ids, int value = 1) {
    std::string json;
    for (const char id : ids)
        json += (json.empty() ? R"({"id":")" : R"(,{"id":")") + (id + (R"(","v":)" + std::to_string(value))) +
                '}';
    return json;
}

/// The keys that a store holds for a stream, run together.
template <class Store>
std::string held(Store& target, const pagewalk::stream_id& stream) {
    std::string joined;
    for (const auto& [key, body] : target.snapshot(stream))
        joined += key;
    return joined;
}

/// The mark of the stream's checkpoint, or "none".
template <class Store>
std::string mark(Store& target, const pagewalk::stream_id& stream) {
    const auto saved = target.load(stream);
    return saved ? saved->mark() : "none";
}

} // namespace check
