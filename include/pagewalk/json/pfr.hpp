#pragma once

// Makes each plain aggregate a `json_struct`, which maps by the names of its members. It needs Boost.PFR 1.84
// or later, which takes no struct with a base class, a C array or a reference, and none declared in a
// function.

#include <pagewalk/json/mapping.hpp>

#if !__has_include(<boost/pfr/core_name.hpp>)
#error                                                                                                       \
    "<pagewalk/json/pfr.hpp> needs the headers of Boost 1.84 or later. Without them, list members in json_traits"
#endif
#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk {

namespace detail {

template <class T>
concept plain_aggregate = mappable<T> && std::is_aggregate_v<T>;

template <std::size_t Index>
struct by_index {
    template <class Struct>
    auto& operator()(Struct& in) const {
        return boost::pfr::get<Index>(in);
    }
};

template <class Value>
inline constexpr bool maps_by_name = json_readable<Value> && !borrows<Value>;

template <class Struct, std::size_t Index>
member_state<Struct> named_member(const Struct& sample, std::initializer_list<member<Struct>> exceptions) {
    for (const member<Struct>& each : exceptions) {
        if (access::state(each).codec->address(sample) == std::addressof(boost::pfr::get<Index>(sample)))
            return access::state(each);
    }
    constexpr std::string_view name = boost::pfr::get_name<Index, Struct>();
    if constexpr (maps_by_name<boost::pfr::tuple_element_t<Index, Struct>>)
        return detail::make_member<Struct>(pointer_to(name), by_index<Index>(), by_type());
    else
        fail(error_kind::bad_setting,
             {"the member `", name,
              "` is not json_readable, or would point into a page; give by_name a `member` for it"});
}

template <class Struct, std::size_t... Index>
mapping<Struct> named_members(std::initializer_list<member<Struct>> exceptions,
                              std::index_sequence<Index...> /*all*/) {
    [[maybe_unused]] const Struct sample{};
    for (const member<Struct>& each : exceptions) {
        const auto& one = access::state(each);
        for (const member<Struct>* earlier = exceptions.begin(); earlier != &each; ++earlier) {
            if (access::state(*earlier).codec->address(sample) == one.codec->address(sample))
                fail(error_kind::bad_setting, {"by_name was given a member twice, at ", one.pointer});
        }
    }
    return access::make<mapping<Struct>>(mapping_state<Struct>(
        std::vector<member_state<Struct>>{detail::named_member<Struct, Index>(sample, exceptions)...}));
}

/// The compiler's message names `Struct` and `Value`.
template <class Struct, class Value>
constexpr void require_named_member() {
    static_assert(
        json_readable<Value>,
        "pagewalk: a member of this struct is not json_readable. Give its type json_traits, such as "
        "an enum's `names`, or give by_name a `member` for it");
    static_assert(!borrows<Value>,
                  "pagewalk: a member of this struct would point into a page that the next one overwrites. "
                  "Make it a std::string, or give by_name a borrowed_member");
}

} // namespace detail

/// The mapping that reads each member of an aggregate from the JSON member of the same name.
template <detail::plain_aggregate Struct>
[[nodiscard]] mapping<Struct> by_name() {
    return []<std::size_t... Index>(std::index_sequence<Index...> all) {
        (detail::require_named_member<Struct, boost::pfr::tuple_element_t<Index, Struct>>(), ...);
        return detail::named_members<Struct>({}, all);
    }(std::make_index_sequence<boost::pfr::tuple_size_v<Struct>>());
}

/// The same but for some members: `by_name({member("/user/login", &issue::author)})`. Throws
/// `error_kind::bad_setting` if one of the others cannot be read.
template <detail::plain_aggregate Struct>
[[nodiscard]] mapping<Struct> by_name(std::initializer_list<member<Struct>> exceptions) {
    return detail::named_members(exceptions, std::make_index_sequence<boost::pfr::tuple_size_v<Struct>>());
}

template <detail::plain_aggregate Struct>
struct detail::reflection<Struct> {
    static mapping<Struct> members() { return pagewalk::by_name<Struct>(); }
};

} // namespace pagewalk
