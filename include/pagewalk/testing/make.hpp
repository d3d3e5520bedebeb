#pragma once

#include <pagewalk/core/batch.hpp>
#include <pagewalk/http/reply.hpp>
#include <pagewalk/http/request.hpp>
#include <pagewalk/json/row.hpp>

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// Makes the values that only a walk makes otherwise, so that a mapping, cursor, policy or store can be
// tested alone. JSON is checked as in a walk, and throws the same errors.
namespace pagewalk::testing {

/// The row whose JSON is `json`.
[[nodiscard]] PAGEWALK_DECL owned_row make_row(std::string_view json, const key_fields& key = "/id",
                                               version changed = {});

/// `answer` as a cursor or policy sees it. `rows` is as in `endpoint`, and links are resolved against `url`.
[[nodiscard]] PAGEWALK_DECL std::shared_ptr<const reply> make_reply(response answer, std::string rows = {},
                                                                    std::string url = "https://api.example/");

/// What a `batch<Row>` holds.
template <std::movable Row = row>
struct batch_contents {
    using rows = std::vector<std::conditional_t<std::same_as<Row, row>, owned_row, Row>>;

    stream_id stream{};
    std::vector<std::string> removals{};
    rows upserts{};
    rows patches{};
    std::optional<pagewalk::checkpoint> checkpoint{};
};

/// A batch to give to a store's `commit`.
template <std::movable Row = row>
[[nodiscard]] batch<Row> make_batch(batch_contents<Row> contents) {
    batch<Row> made;
    detail::batch_state& state = detail::access::state(made);
    state.stream = std::move(contents.stream);
    state.removals = std::move(contents.removals);
    state.checkpoint = std::move(contents.checkpoint);
    state.patches = contents.patches.size();
    auto& rows = contents.upserts;
    for (auto& patch : contents.patches)
        rows.push_back(std::move(patch));
    if constexpr (std::same_as<Row, row>) {
        std::vector<const detail::row_accessors*> originals;
        originals.reserve(rows.size());
        for (const owned_row& each : rows)
            originals.push_back(&each);
        detail::hold_copies(made, originals);
        for (std::size_t i = 0; i < rows.size(); ++i)
            state.bytes->ids[i].change = i + state.patches < rows.size() ? change::upsert : change::patch;
    } else {
        detail::access::rows(made) = std::move(rows);
    }
    return made;
}

} // namespace pagewalk::testing

#if PAGEWALK_DEFINITIONS
#include <pagewalk/testing/detail/make.ipp>
#endif
