#pragma once

#include <pagewalk/core/detail/version_math.hpp>
#include <pagewalk/core/row_traits.hpp>
#include <pagewalk/cursor/detail/token_chain.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace pagewalk {

/// One of the values that a list is sorted by.
struct keyset_part {
    std::string last{};      ///< Where each row holds it.
    pagewalk::param param{}; ///< Carries it, as the server spelled it.
};

struct keyset_settings {
    std::vector<keyset_part> parts{}; ///< No two rows may share them all.
    pagewalk::param size_param{};
    std::uint64_t size = 100;
};

namespace detail {

template <class T>
concept keyset_value = integer_value<T> || std::same_as<T, std::string> || std::same_as<T, instant> ||
                       (std::convertible_to<T, instant> && whole_duration<typename T::duration>);

template <class Member>
struct member_of {};
template <class Value, class Row>
struct member_of<Value Row::*> {
    using row = Row;
};

/// A pointer to a data member or a getter, of text, an integer or a time.
template <class Member>
concept keyset_member = keyset_value<member_value<Member, typename member_of<Member>::row>>;

template <keyset_value T>
T from_version(const version& given) {
    if constexpr (integer_value<T>)
        return static_cast<T>(given.number());
    else if constexpr (std::same_as<T, instant>)
        return given.time();
    else
        return given.time().whole_seconds() +
               std::chrono::floor<typename T::duration>(
                   std::chrono::duration<std::int64_t, std::atto>(given.time().attoseconds()));
}

template <keyset_value T>
T lowest_value() {
    if constexpr (integer_value<T>)
        return std::numeric_limits<T>::lowest();
    else if constexpr (std::same_as<T, std::string>)
        return {};
    else
        return T::min();
}

template <keyset_value T>
std::string keyset_text(const T& value) {
    if constexpr (std::same_as<T, std::string>)
        return detail::percent_encoded(value);
    else if constexpr (integer_value<T>)
        return cat({value});
    else
        return instant(value).to_string();
}

template <keyset_value T>
T keyset_value_from(std::string_view text) {
    if constexpr (std::same_as<T, std::string>) {
        return percent_decoded(text);
    } else if constexpr (integer_value<T>) {
        if (const auto number = to_integer<T>(text))
            return *number;
    } else if (const auto time = try_instant(text)) {
        return detail::from_version<T>(*time);
    }
    fail(error_kind::bad_checkpoint, {"the position was not saved by this keyset"});
}

} // namespace detail

/// Asks for the rows after the last one read, by the values that the list is sorted by, until a page is
/// empty.
///
/// Over your own rows, `by_keyset(&invoice::updated, &invoice::id)` gives the source a `std::optional` of a
/// `std::tuple` of those, which is empty for the first page. If the first is the rows' version, and the
/// source is declared `oldest_first`, a run under a watermark begins there.
///
/// Over HTTP: `by_keyset({.parts = {{"/updated", "after_time"}, {"/id", "after_id"}}})`.
template <detail::keyset_member... Members>
class by_keyset {
public:
    using row_type = typename detail::member_of<std::tuple_element_t<0, std::tuple<Members...>>>::row;
    using position_type = std::optional<std::tuple<detail::member_value<Members, row_type>...>>;

    explicit by_keyset(Members... members) : members_(members...) {}

    void start(position_type& after, const position& run) {
        chain_.start(at_ = {.offset = run.offset, .page = run.page, .token = run.token});
        using first = std::tuple_element_t<0, typename position_type::value_type>;
        if constexpr (detail::kind_of_value<first>() != version_kind::none) {
            if (after || !run.since || !run.notes.rises || !begins_with_version())
                return;
            // One step below, since a row may have the lowest of the other values.
            const version below = detail::earlier(run.since, std::chrono::microseconds(1), 1);
            if constexpr (detail::integer_value<first>) {
                if (below == run.since || !std::in_range<first>(below.number()))
                    return;
            }
            after.emplace(detail::lowest_value<detail::member_value<Members, row_type>>()...);
            std::get<0>(*after) = detail::from_version<first>(below);
        }
    }

    step advance(position_type& after, const page_info& page, std::span<const row_type> rows) {
        page_info keyed = page;
        if (!rows.empty()) {
            after = std::apply(
                [&rows](auto... each) {
                    return typename position_type::value_type(std::invoke(each, rows.back())...);
                },
                members_);
            keyed.next = save(after);
        }
        return chain_.advance(at_, keyed);
    }

    static std::string save(const position_type& after) {
        std::string text;
        if (after)
            std::apply([&text](const auto&... each) { ((text += detail::keyset_text(each) + ','), ...); },
                       *after);
        return text;
    }

    static position_type load(std::string_view text) {
        if (text.empty())
            return std::nullopt;
        return typename position_type::value_type{
            detail::keyset_value_from<detail::member_value<Members, row_type>>(
                detail::take_until(text, ','))...};
    }

private:
    [[nodiscard]] bool begins_with_version() const {
        const auto& first = std::get<0>(members_);
        if constexpr (requires { first == row_traits<row_type>::version; })
            return first == row_traits<row_type>::version;
        else if constexpr (
            requires { first == &row_type::version; } && !requires { row_traits<row_type>::version; })
            return first == &row_type::version;
        else
            return false;
    }

    std::tuple<Members...> members_;
    detail::token_chain chain_{detail::token_chain::ending::empty_page, 100, false, false};
    position at_;
};

template <>
class by_keyset<> {
public:
    explicit by_keyset(keyset_settings settings)
        : settings_(std::move(settings)),
          chain_(detail::token_chain::ending::empty_page, settings_.size,
                 static_cast<bool>(settings_.size_param), true) {
        if (settings_.parts.empty() || std::any_of(settings_.parts.begin(), settings_.parts.end(),
                                                   [](const keyset_part& each) { return !each.param; }))
            detail::fail(error_kind::bad_setting, {"by_keyset over HTTP needs `parts`, each with a `param`"});
    }

    void start(position& at) { chain_.start(at); }
    step advance(position& at, const page_info& page) { return chain_.advance(at, page); }
    std::optional<step> recover(position& at, const error_details& fault) {
        return chain_.recover(at, fault, settings_.size_param.name());
    }
    PAGEWALK_DECL void write(const position& at, request& into) const;
    PAGEWALK_DECL void read(const reply& answer, page_facts& facts) const;

private:
    friend detail::access;

    keyset_settings settings_;
    detail::token_chain chain_;
};

by_keyset(keyset_settings) -> by_keyset<>;

} // namespace pagewalk
