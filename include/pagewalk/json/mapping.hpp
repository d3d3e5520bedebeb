#pragma once

#include <pagewalk/json/row.hpp>

#include <concepts>
#include <cstddef>
#include <exception>
#include <functional>
#include <initializer_list>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk {

namespace detail {

template <class T>
concept mappable = std::is_class_v<T> && std::default_initializable<T> && std::movable<T>;

template <class Result, class Argument>
std::remove_cvref_t<Argument> argument_of(const std::function<Result(Argument)>&);

template <class Function>
using converted_from = decltype(detail::argument_of(std::function(std::declval<Function>())));

/// Takes one `json_readable` argument, whose type it names, and gives a `Value`.
template <class Function, class Value>
concept converter = json_readable<converted_from<Function>> &&
                    std::is_invocable_r_v<Value, const Function&, converted_from<Function>>;

template <class Value, class Inner>
inline constexpr bool holds_only = std::same_as<Value, Inner>;
template <class Value, class Inner>
inline constexpr bool holds_only<std::optional<Value>, Inner> = holds_only<Value, Inner>;
template <class Value, class Inner>
inline constexpr bool holds_only<std::vector<Value>, Inner> = holds_only<Value, Inner>;

/// `Inner`, or a `std::optional` or `std::vector` of it.
template <class Value, class Inner>
concept made_of = holds_only<Value, Inner>;

template <class T>
inline constexpr bool borrows = made_of<T, std::string_view> || made_of<T, raw_json>;

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

/// Rethrows what a converter threw as a fault of `value`, unless it says nothing about the row.
[[noreturn]] PAGEWALK_COLD inline void rethrow_as_bad_row(const located_value& value) {
    std::string problem;
    try {
        throw;
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const error& caught) {
        if (caught.kind() != error_kind::bad_row)
            throw;
        problem = caught.what();
    } catch (const std::exception& caught) {
        problem = caught.what();
    }
    std::throw_with_nested(value.fault(cat({"the converter refused the value: ", excerpt(problem, 200)})));
}

template <class Value, class Convert>
void read_converted(const located_value& value, Value& out, const Convert& convert) {
    using argument = converted_from<Convert>;
    if constexpr (is_optional<Value> && !is_optional<argument>) {
        if (value.text.empty() || (value.text == "null" && !std::same_as<argument, raw_json>))
            return out.reset();
    }
    auto given = value.as<argument>();
    try {
        out = convert(std::move(given));
    } catch (...) {
        rethrow_as_bad_row(value);
    }
}

template <class Struct>
struct member_state {
    std::string pointer;
    std::function<void(const located_value&, Struct&)> read;
};

template <class Struct, class Value>
member_state<Struct> plain_member(std::string_view from, Value Struct::* into) {
    static_assert(
        json_readable<Value>,
        "pagewalk: JSON is read as bool, a number, std::string, instant, sys_time, or an optional or "
        "vector of these. For another type, give `member` a converter or a mapping");
    return {std::string(from), [into](const located_value& value, Struct& out) {
                if constexpr (json_readable<Value>)
                    value.read(out.*into);
            }};
}

} // namespace detail

template <detail::mappable Struct>
class mapping;

/// Pairs a JSON Pointer with the member that takes its value.
template <detail::mappable Struct>
class member {
public:
    template <std::movable Value>
    member(std::string_view from, Value Struct::* into) : member(detail::plain_member(from, into)) {
        static_assert(!detail::borrows<Value>,
                      "pagewalk: this member would point into a page that the next one overwrites. Make it a "
                      "std::string, or use borrowed_member");
    }

    /// The value is read as the argument of `convert`: `[](std::string_view text) { return parse(text); }`.
    /// An optional member is left empty by a null or missing value that the argument cannot hold. What
    /// `convert` throws becomes a `bad_row` that names the row and the pointer, with the original nested.
    template <std::movable Value, detail::converter<Value> Convert>
    member(std::string_view from, Value Struct::* into, Convert convert)
        : member({std::string(from), [into, convert](const detail::located_value& value, Struct& out) {
                      detail::read_converted(value, out.*into, convert);
                  }}) {}

    /// The value is an object that `inner` maps, or null or an array where the member allows.
    template <detail::mappable Inner, detail::made_of<Inner> Value>
    member(std::string_view from, Value Struct::* into, const mapping<Inner>& inner)
        : member({std::string(from), [into, inner](const detail::located_value& value, Struct& out) {
                      value.read(out.*into, detail::access::state(inner));
                  }}) {}

private:
    friend detail::access;

    explicit member(detail::member_state<Struct> state) : state_(std::move(state)) {
        detail::require_pointer(state_.pointer);
    }

    detail::member_state<Struct> state_;
};

/// A `std::string_view` or `raw_json` member, which is valid only as long as its row.
template <detail::mappable Struct, json_readable Value>
member<Struct> borrowed_member(std::string_view from, Value Struct::* into) {
    return detail::access::make<member<Struct>>(detail::plain_member(from, into));
}

namespace detail {

template <class Struct>
struct mapping_state {
    std::shared_ptr<const std::vector<std::string>> pointers;
    std::vector<member_state<Struct>> members;

    /// Fills `out` from an object inside a row.
    void operator()(const located_value& object, Struct& out) const {
        if (!object.text.starts_with('{'))
            object.expected("an object");
        for (const member_state<Struct>& each : members) {
            const std::string path = cat({object.pointer, each.pointer});
            each.read({detail::find_value(object.text, each.pointer), object.page, path, object.row_key},
                      out);
        }
    }
};

} // namespace detail

/// Turns rows into your struct.
///
///     const pagewalk::mapping to_employee{pagewalk::member("/id", &employee::id),
///                                         pagewalk::member("/unit/name", &employee::unit)};
template <detail::mappable Struct>
class mapping {
public:
    mapping(std::initializer_list<member<Struct>> members) {
        std::vector<std::string> pointers;
        for (const member<Struct>& each : members)
            pointers.push_back(state_.members.emplace_back(detail::access::state(each)).pointer);
        state_.pointers = std::make_shared<const std::vector<std::string>>(std::move(pointers));
    }

    /// Throws `error_kind::bad_row`, as `row::get` does.
    Struct operator()(const row& from) const {
        const auto& [page, place] = detail::access::state<const detail::row_accessors>(from);
        // The `as` adaptor has the parser note the values in its one pass.
        const std::string_view* noted = page->declared == state_.pointers
                                            ? page->noted.data() + (place * state_.members.size())
                                            : nullptr;
        const std::string_view key = from.key();
        Struct out{};
        for (const detail::member_state<Struct>& each : state_.members) {
            const std::string_view text =
                noted != nullptr ? *noted++ : detail::find_value(from.json(), each.pointer);
            each.read({text, *page, each.pointer, key}, out);
        }
        return out;
    }

private:
    friend detail::access;

    detail::mapping_state<Struct> state_;
};

} // namespace pagewalk
