#pragma once

// Between a user's structs and the JSON that stores keep.

#include <pagewalk/json/mapping.hpp>
#include <pagewalk/store/store.hpp>

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

template <class T>
concept storable_struct = json_struct<T> && keyed_row<T>;

/// Makes `into` a page of this one row. `key` must outlive its use.
PAGEWALK_DECL void hold_stored(page_bytes& into, std::string_view key, std::string body);

/// The changes of `page`, with these keys and bodies as its upserts.
PAGEWALK_DECL batch<row> json_batch(const batch_state& page,
                                    std::span<const std::pair<std::string, std::string>> bodies);

/// Puts the row's key in an error's message and details.
PAGEWALK_DECL void name_row(error& caught, std::string_view key);

template <class Struct>
std::optional<Struct> stored_struct(std::string_view key, std::optional<std::string> body,
                                    const mapping<Struct>& map) {
    if (!body)
        return std::nullopt;
    page_bytes page;
    hold_stored(page, key, std::move(*body));
    return access::state(map).read_row({.page = page, .index = 0, .lends = false});
}

template <class Struct>
std::map<std::string, Struct, std::less<>>
stored_structs(std::map<std::string, std::string, std::less<>> bodies, const mapping<Struct>& map) {
    std::map<std::string, Struct, std::less<>> all;
    for (auto& [key, body] : bodies)
        all.emplace_hint(all.end(), key, *detail::stored_struct(key, std::move(body), map));
    return all;
}

template <class Struct>
batch<row> json_batch(const batch<Struct>& changes) {
    if (!changes.patches().empty())
        fail(error_kind::store, {"a store cannot merge a patch into a struct"});
    std::vector<std::pair<std::string, std::string>> bodies;
    bodies.reserve(changes.upserts().size());
    for (const Struct& each : changes.upserts()) {
        auto& [key, body] = bodies.emplace_back(pagewalk::key_of(each), "");
        try {
            body = detail::members_of<Struct>().write(each, {});
        } catch (error& caught) {
            detail::name_row(caught, key);
            throw;
        }
    }
    return detail::json_batch(access::state(changes), bodies);
}

template <class Struct>
std::vector<batch<row>> json_batches(std::span<const batch<Struct>> batches) {
    std::vector<batch<row>> all;
    all.reserve(batches.size());
    for (const batch<Struct>& each : batches)
        all.push_back(detail::json_batch(each));
    return all;
}

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/store/detail/struct_rows.ipp>
#endif
