#pragma once

#include <pagewalk/pagewalk.hpp>
#include <pagewalk/testing/server.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace check {

struct crowded_settings {
    std::size_t rows = 0;
    std::size_t parents = 0; ///< A row's parent is its id modulo this.
    bool busy = false;       ///< An edit or a delete, by turns, comes before each request.
    std::uint64_t seed = 1;
    double crowding = 3; ///< The power that the rows' ages follow; 1 spreads them evenly.
};

/// One table, in each shape of list that concurrency treats differently. Its dates span two years, and crowd
/// toward the present: half lie in the last three months, and a tenth in the last day. Any other path is
/// locco's. Time passes only when `remote.clock()` is told to.
class crowded_api {
public:
    explicit crowded_api(const crowded_settings& settings)
        : remote({.seed = settings.seed, .latency = {}}), settings_(settings) {
        const pagewalk::instant present = remote.clock().now() + span;
        for (std::size_t left = settings.rows; left > 0; --left) {
            const double share =
                std::pow(static_cast<double>(left) / static_cast<double>(settings.rows), settings.crowding);
            remote.clock().advance(present - std::chrono::floor<pagewalk::duration>(span * share) -
                                   remote.clock().now());
            remote.table().insert();
        }
        for (std::uint64_t id = 0; id < settings.parents; ++id)
            parents.insert(id);
        remote.before_request([this](const pagewalk::request& question) { return serve(question); });
    }
    crowded_api(const crowded_api&) = delete;
    crowded_api& operator=(const crowded_api&) = delete;
    ~crowded_api() = default;

    pagewalk::response operator()(const pagewalk::request& question) { return remote(question); }

    /// Stops the writers, and lets ten minutes pass.
    void settle() {
        settings_.busy = false;
        remote.clock().advance(std::chrono::minutes(10));
    }

    /// How many rows that nobody has edited or deleted are not among these keys.
    template <class Keys>
    [[nodiscard]] std::size_t missed(const Keys& keys) {
        const pagewalk::testing::table& rows = remote.table();
        return static_cast<std::size_t>(std::ranges::count_if(rows.by_change(), [&](std::uint64_t id) {
            return rows.at(id).revision == 0 && !keys.contains(rows.at(id).key());
        }));
    }

    pagewalk::testing::server remote;
    std::set<std::uint64_t> parents;

private:
    using ids = std::span<const std::uint64_t>;

    static constexpr std::chrono::days span{730};

    static std::uint64_t number(const pagewalk::request& question, std::string_view name,
                                std::uint64_t usual) {
        const auto text = pagewalk::testing::query_value(question, name);
        return text ? std::stoull(*text) : usual;
    }

    std::optional<pagewalk::response> serve(const pagewalk::request& question) {
        if (settings_.busy)
            remote.table().work({.edits = remote.requests() % 2, .deletes = 1 - (remote.requests() % 2)});
        const std::string_view path = pagewalk::detail::url_parts(question.url).path;
        const std::string_view last = path.substr(path.rfind('/') + 1);
        const std::uint64_t size = number(question, "size", 100);
        const std::uint64_t offset = number(question, "offset", (number(question, "page", 1) - 1) * size);
        if (last == "positions")
            return window(remote.table().by_change(), offset, size);
        if (last == "links") {
            pagewalk::response answer = window(remote.table().by_change(), offset, size);
            if (offset + size < remote.table().by_change().size())
                answer.headers.add("Link", pagewalk::detail::cat({"<?page=", (offset / size) + 2,
                                                                  "&size=", size, R"(>; rel="next")"}));
            return answer;
        }
        if (last == "oldest" || last == "newest" || last == "created")
            return after_token(question, last, size);
        if (last == "parents")
            return list_parents(offset, size);
        if (last == "children")
            return list_children(number(question, "of", 0), offset, size);
        return std::nullopt;
    }

    void append(std::string& rows, std::uint64_t id) {
        rows.append(rows.empty() ? "" : ",").append(remote.json(remote.table().at(id)));
    }

    static pagewalk::response counted(const std::string& rows, std::size_t total) {
        return {.body = pagewalk::detail::cat({R"({"rows":[)", rows, R"(],"total":)", total, "}"})};
    }

    pagewalk::response window(ids all, std::uint64_t offset, std::uint64_t size) {
        std::string rows;
        for (std::uint64_t i = offset; i < all.size() && i < offset + size; ++i)
            append(rows, all[i]);
        return counted(rows, all.size());
    }

    [[nodiscard]] pagewalk::response list_parents(std::uint64_t offset, std::uint64_t size) const {
        std::string rows;
        std::uint64_t place = 0;
        for (const std::uint64_t id : parents) {
            if (place >= offset && place < offset + size)
                rows += pagewalk::detail::cat({rows.empty() ? "" : ",", R"({"id":)", id, "}"});
            ++place;
        }
        return counted(rows, parents.size());
    }

    pagewalk::response list_children(std::uint64_t parent, std::uint64_t offset, std::uint64_t size) {
        if (!parents.contains(parent))
            return {.status = 404, .body = R"({"message":"no such parent"})"};
        std::vector<std::uint64_t> all;
        for (std::uint64_t id = parent; id < settings_.rows; id += settings_.parents) {
            if (remote.table().find(id) != nullptr)
                all.push_back(id);
        }
        return window(all, offset, size);
    }

    /// The token is the last row's place in the order, and nothing says how many rows remain.
    pagewalk::response after_token(const pagewalk::request& question, std::string_view sort,
                                   std::uint64_t size) {
        using pagewalk::instant;
        const pagewalk::testing::table& table = remote.table();
        const auto bound = [&question](std::string_view name, instant usual) {
            const auto text = pagewalk::testing::query_value(question, name);
            return text ? pagewalk::parse_instant(*text) : usual;
        };
        const instant since = bound("since", instant::min());
        const instant until = bound("until", instant::max());
        const auto place = [&](std::uint64_t id) {
            return std::pair(sort == "created" ? table.at(id).created : table.at(id).updated,
                             pagewalk::testing::table::tiebreak(id));
        };
        const bool falling = sort == "newest";
        ids all = sort == "created" ? table.by_creation() : table.by_change();
        if (const auto token = pagewalk::testing::query_value(question, "after")) {
            const std::size_t cut = token->find('_');
            const std::pair<instant, std::uint64_t> last(pagewalk::parse_instant(token->substr(0, cut)),
                                                         std::stoull(token->substr(cut + 1)));
            all = falling ? ids(all.begin(), std::ranges::lower_bound(all, last, {}, place))
                          : ids(std::ranges::upper_bound(all, last, {}, place), all.end());
        }
        if (sort != "created") {
            const auto updated = [&table](std::uint64_t id) { return table.at(id).updated; };
            all = {std::ranges::lower_bound(all, since, {}, updated),
                   std::ranges::upper_bound(all, std::max(since, until), {}, updated)};
        }
        std::string rows;
        std::string next = "null";
        std::uint64_t previous = 0;
        for (std::size_t i = 0, taken = 0; i < all.size(); ++i) {
            const std::uint64_t id = all[falling ? all.size() - 1 - i : i];
            if (table.at(id).updated < since || table.at(id).updated > until)
                continue;
            if (taken++ == size) {
                next = pagewalk::detail::cat(
                    {"\"", place(previous).first.to_string(), "_", place(previous).second, "\""});
                break;
            }
            append(rows, previous = id);
        }
        return {.body = pagewalk::detail::cat({R"({"rows":[)", rows, R"(],"next":)", next, "}"})};
    }

    crowded_settings settings_;
};

/// The lists of a `crowded_api`.
struct crowded_lists {
    pagewalk::api api;
    std::uint64_t size = 100;

    [[nodiscard]] pagewalk::http_source offsets() const {
        return api.list(counted("positions"), pagewalk::by_offset({.size_param = "size", .size = size}),
                        pagewalk::oldest_first(updated()));
    }
    [[nodiscard]] pagewalk::http_source pages() const {
        return api.list(counted("positions"), pagewalk::by_page({.size_param = "size", .size = size}),
                        pagewalk::oldest_first(updated()));
    }

    /// By links that hold a page number, with no total.
    [[nodiscard]] pagewalk::http_source links() const {
        return api.list({.path = "links", .rows = "/rows"},
                        pagewalk::by_link({.size_param = "size", .size = size}));
    }

    /// By token, with `since` and `until`, sorted by `oldest`, `newest` or `created`.
    [[nodiscard]] pagewalk::http_source changes(const std::string& sort) const {
        const pagewalk::endpoint where{.path = sort,
                                       .rows = "/rows",
                                       .since = "since",
                                       .until = "until",
                                       .stable_order = sort == "created"};
        const pagewalk::newest_seen policy;
        if (sort == "oldest")
            return pagewalk::changes(api.list(where, tokens(), pagewalk::oldest_first(updated())), policy);
        if (sort == "newest")
            return pagewalk::changes(api.list(where, tokens(), pagewalk::newest_first(updated())), policy);
        return pagewalk::changes(api.list(where, tokens(), updated()), policy);
    }
    /// By token, with no filter to slice by.
    [[nodiscard]] pagewalk::http_source chain() const {
        return api.list({.path = "created", .rows = "/rows"}, tokens(), updated());
    }

    [[nodiscard]] pagewalk::http_source parents() const {
        pagewalk::endpoint where = counted("parents");
        where.stable_order = true;
        return api.list(where, pagewalk::by_offset({.size_param = "size", .size = size}));
    }
    [[nodiscard]] pagewalk::http_source children(std::string_view parent) const {
        pagewalk::endpoint where = counted("children");
        where.query = {{"of", std::string(parent)}};
        where.stable_order = true;
        return api.list(where, pagewalk::by_offset({.size_param = "size", .size = size}), updated());
    }
    /// For `pagewalk::children`, and for `sync` and `reconcile` of parents.
    [[nodiscard]] auto of_parent() const {
        return [this](const pagewalk::row& parent) { return children(parent.key()); };
    }

private:
    static decltype(pagewalk::timestamp({})) updated() { return pagewalk::timestamp("/updatedAt"); }
    static pagewalk::endpoint counted(std::string path) {
        return {.path = std::move(path), .rows = "/rows", .total = "/total"};
    }
    [[nodiscard]] pagewalk::by_token tokens() const {
        return pagewalk::by_token({.next = "/next", .param = "after", .size_param = "size", .size = size});
    }
};

} // namespace check
