#pragma once

#include <pagewalk/json/detail/members.hpp>
#include <pagewalk/json/row.hpp>

#include <concepts>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk {

namespace detail {

template <class Codec, class T>
inline constexpr bool reaches = Codec::template takes<T>;
template <class Codec, json_container T>
inline constexpr bool reaches<Codec, T> =
    Codec::template takes<T> || reaches<Codec, typename contents<T>::type>;

/// Takes one `json_readable` argument, whose type it names, and gives a `Value` or one of its elements.
template <class Function, class Value>
concept converter = json_readable<converted_from<Function>> && reaches<by_converter<Function>, Value>;

/// `Inner`, or optionals, sequences and maps of it.
template <class Value, class Inner>
concept made_of = reaches<mapping_state<Inner>, Value>;

template <class Value>
concept made_of_times = json_time<leaf_of<Value>>;

template <class Struct, class Value>
member_state<Struct> plain_member(std::string_view from, Value Struct::* into) {
    static_assert(
        json_readable<Value>,
        "pagewalk: this type is not json_readable, so give `member` a converter or a mapping, or give "
        "the type json_traits. An aggregate needs <pagewalk/json/pfr.hpp>");
    if constexpr (json_readable<Value>)
        return detail::make_member<Struct>(from, by_pointer<Struct, Value>{into}, by_type());
    else
        return {};
}

} // namespace detail

template <detail::mappable Struct>
class mapping;

/// Pairs a JSON Pointer with the member that takes its value. A third argument applies to the member, or else
/// to each element of its optionals, sequences and maps.
template <detail::mappable Struct>
class member {
public:
    template <std::movable Value>
    member(std::string_view from, Value Struct::* into) : state_(detail::plain_member(from, into)) {
        static_assert(!detail::borrows<Value>,
                      "pagewalk: this member would point into a page that the next one overwrites. Make it a "
                      "std::string, or use borrowed_member");
    }

    /// The value is read as the argument of `convert`: `[](std::string_view text) { return parse(text); }`.
    /// An optional member is left empty by a null or missing value that the argument cannot hold. What
    /// `convert` throws becomes a `bad_row` that names the row and the pointer, with the original nested.
    template <std::movable Value, detail::converter<Value> Convert>
    member(std::string_view from, Value Struct::* into, Convert convert)
        : state_(coded(from, into, detail::by_converter<Convert>{std::move(convert)})) {}

    /// The value is an object that `inner` maps.
    template <detail::mappable Inner, detail::made_of<Inner> Value>
    member(std::string_view from, Value Struct::* into, const mapping<Inner>& inner)
        : state_(coded(from, into, detail::access::state(inner))) {}

    /// The value is an `instant` or a `sys_time`, spelled as `format` says: `{time_unit::epoch_millis}`.
    template <detail::made_of_times Value>
    member(std::string_view from, Value Struct::* into, const time_format& format)
        : state_(coded(from, into, detail::by_time_format{format})) {
        detail::require_format(format);
    }

private:
    friend detail::access;

    explicit member(detail::member_state<Struct> state) : state_(std::move(state)) {}

    template <class Value, class Codec>
    static detail::member_state<Struct> coded(std::string_view from, Value Struct::* into, Codec codec) {
        return detail::make_member<Struct>(from, detail::by_pointer<Struct, Value>{into}, std::move(codec));
    }

    detail::member_state<Struct> state_;
};

/// A `std::string_view` or `raw_json` member, which is valid only as long as its row.
template <detail::mappable Struct, json_readable Value>
member<Struct> borrowed_member(std::string_view from, Value Struct::* into) {
    return detail::access::make<member<Struct>>(detail::plain_member(from, into));
}

/// Turns rows into your struct.
///
///     const pagewalk::mapping to_employee{pagewalk::member("/id", &employee::id),
///                                         pagewalk::member("/unit/name", &employee::unit)};
template <detail::mappable Struct>
class mapping {
public:
    mapping(std::initializer_list<member<Struct>> members) : state_(states_of(members)) {}

    /// Throws `error_kind::bad_row`, as `row::get` does.
    Struct operator()(const row& from) const {
        const auto& [page, index] = detail::access::state<const detail::row_accessors>(from);
        return state_.read_row({*page, index});
    }

private:
    friend detail::access;

    explicit mapping(detail::mapping_state<Struct> state) : state_(std::move(state)) {}

    static std::vector<detail::member_state<Struct>>
    states_of(std::initializer_list<member<Struct>> members) {
        std::vector<detail::member_state<Struct>> states;
        for (const member<Struct>& each : members)
            states.push_back(detail::access::state(each));
        return states;
    }

    detail::mapping_state<Struct> state_;
};

namespace detail {

/// The mapping of a `json_struct`. It is made at its first use, so a struct may hold others of its own type.
template <class Struct>
const mapping<Struct>& mapping_of() {
    static_assert(json_struct<Struct>,
                  "pagewalk: this type has no mapping. For an aggregate, include <pagewalk/json/pfr.hpp>; or "
                  "give it `members()` in json_traits, or pass a mapping");
    static const mapping<Struct> made = []() -> mapping<Struct> {
        if constexpr (!json_struct<Struct>)
            return {};
        else if constexpr (has_members<Struct>)
            return json_traits<Struct>::members();
        else
            return reflection<Struct>::members();
    }();
    return made;
}

template <class Struct>
const mapping_state<Struct>& members_of() {
    return access::state(detail::mapping_of<Struct>());
}

} // namespace detail
} // namespace pagewalk
