#pragma once

#include <pagewalk/json/row.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace pagewalk {

/// A struct that a mapping can fill.
template <class T>
concept mappable = std::is_class_v<T> && std::default_initializable<T> && std::movable<T>;

/// Pairs a JSON Pointer with the member that takes its value.
template <mappable Struct, json_readable Value>
struct member {
    member(std::string_view from, Value Struct::* into) : pointer(from), target(into) {
        detail::require_pointer(pointer);
    }

    std::string pointer;
    Value Struct::* target;
};

/// Turns rows into your struct. A `std::string_view` member lives only as long as its row.
///
///     const pagewalk::mapping to_employee{pagewalk::member("/id", &employee::id),
///                                         pagewalk::member("/unit/name", &employee::unit)};
template <mappable Struct, json_readable... Values>
class mapping {
public:
    explicit mapping(const member<Struct, Values>&... members)
        : state_(
              std::make_shared<const std::vector<std::string>>(std::vector<std::string>{members.pointer...})),
          targets_(members.target...) {}

    /// Throws `error_kind::bad_row`, as `row::get` does.
    Struct operator()(const row& from) const { return read(from, std::index_sequence_for<Values...>{}); }

private:
    friend detail::access;

    template <std::size_t... Index>
    [[nodiscard]] Struct read(const row& from, std::index_sequence<Index...> /*each member*/) const {
        const auto& [page, place] = detail::access::state<const detail::row_accessors>(from);
        // The `as` adaptor has the parser note the values in its one pass.
        const std::string_view* noted =
            page->declared == state_ ? &page->noted[place * sizeof...(Index)] : nullptr;
        const auto locate = [&from, noted, home = page, this](std::size_t i) {
            const std::string& pointer = (*state_)[i];
            return detail::located_value{noted ? noted[i] : detail::find_value(from.json(), pointer), *home,
                                         pointer, from.key()};
        };
        Struct out{};
        (locate(Index).read(out.*std::get<Index>(targets_)), ...);
        return out;
    }

    std::shared_ptr<const std::vector<std::string>> state_; // The pointers.
    std::tuple<Values Struct::*...> targets_;
};

} // namespace pagewalk
