#pragma once

// Says why a user's store does not fit, and refuses an optional member that nearly does: it would otherwise
// count as absent, and never be called.

#include <pagewalk/store/store.hpp>

#include <optional>
#include <string>
#include <type_traits>

namespace pagewalk::detail {

template <class Member>
concept function_member =
    std::is_member_function_pointer_v<Member> || std::is_function_v<std::remove_pointer_t<Member>>;

template <class Store>
concept means_to_lease = requires { requires function_member<decltype(&Store::try_lease)>; } ||
                         requires(Store& held, stream_id& stream) { held.try_lease(stream); };

template <class Store>
concept means_to_take_turns = requires {
    requires function_member<decltype(&Store::claim_turn)>;
} || requires(Store& held, stream_id& stream, duration gap) { held.claim_turn(stream, gap); };

/// `audit` alone is too common a name, so what it returns must have one of our members too.
template <class Store, class Row>
concept means_to_audit = requires(Store& held, stream_id& stream) {
    held.audit(stream).totals();
} || requires(Store& held, stream_id& stream, batch<Row>& listed) { held.audit(stream).see(listed); };

template <class Store, class Row>
constexpr void require_store() {
    constexpr bool loads = requires(Store& held, const stream_id& stream) {
        { held.load(stream) } -> std::convertible_to<std::optional<checkpoint>>;
    };
    constexpr bool commits =
        requires(Store& held, const batch<Row>& changes, const std::optional<checkpoint>& expected) {
            held.commit(changes, expected);
        };
    constexpr bool only_const =
        std::is_const_v<Store> && !store<Store, Row> && store<std::remove_const_t<Store>, Row>;
    static_assert(!only_const, "pagewalk: this store is const, so nothing can be committed to it");
    static_assert(
        only_const || loads,
        "pagewalk: a store needs `std::optional<checkpoint> load(const stream_id&)`. Pass the store "
        "itself, not a pointer to it");
    static_assert(
        only_const || !loads || commits,
        "pagewalk: a store needs `commit(const batch<Row>&, const std::optional<checkpoint>& expected)` "
        "for this source's Row. sqlite_store and postgres_store take JSON rows, or a json_struct with a key");
    static_assert(
        !loads || !commits || store<Store, Row>,
        "pagewalk: a store's `commit` must return void or pagewalk::applied, and throw if it fails");
    static_assert(
        leasing_store<Store> || !means_to_lease<Store>,
        "pagewalk: `try_lease` would never be called: it must take a `const stream_id&`, and return an "
        "object that is true while it holds the stream");
    static_assert(
        !store<Store, Row> || auditable_store<Store, Row> || !means_to_audit<Store, Row>,
        "pagewalk: `audit` would never be called: it must take a `const stream_id&`, and what it returns "
        "needs `differences see(const batch<Row>&)`, `audit_totals totals()` and "
        "`std::vector<std::string> unseen(const std::string& after, std::size_t most)`");
}

template <class Store, class Row>
constexpr void require_auditable_store() {
    detail::require_store<Store, Row>();
    static_assert(!store<Store, Row> || auditable_store<Store, Row> || means_to_audit<Store, Row>,
                  "pagewalk: reconcile needs a store that holds rows and has `audit`: see auditable_store");
}

} // namespace pagewalk::detail
