#pragma once

#include <pagewalk/core/error.hpp>

#include <concepts>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <version>

#ifdef __cpp_lib_expected
#include <expected>
#endif

namespace pagewalk {

namespace detail {

template <class T>
concept result_value = std::is_void_v<T> || std::is_lvalue_reference_v<T> || std::move_constructible<T>;

/// Made in the handler that caught `problem`.
struct caught_error {
    error problem;
    std::exception_ptr thrown = std::current_exception();
};

/// What `std::expected` can hold in place of a `T`.
template <class T>
using unreferenced =
    std::conditional_t<std::is_reference_v<T>, std::reference_wrapper<std::remove_reference_t<T>>, T>;

/// The half of a `result` that does not depend on its value.
class outcome {
public:
    [[nodiscard]] bool has_value() const noexcept { return !failure_; }
    explicit operator bool() const noexcept { return has_value(); }

    /// Throws `error_kind::bad_setting` if there is none.
    [[nodiscard]] const pagewalk::error& error() const {
        if (!failure_)
            fail(error_kind::bad_setting, {"this result has a value, and no error"});
        return failure_->problem;
    }

protected:
    outcome() = default;
    explicit outcome(caught_error failure) : failure_(std::move(failure)) {}

    void require_value() const {
        if (failure_)
            std::rethrow_exception(failure_->thrown);
    }

private:
    std::optional<caught_error> failure_;
};

} // namespace detail

/// A value or an `error`, read as a `std::expected` is: `has_value()`, `*`, `->`, `value()` and `error()`.
/// Asked for a value that it lacks, it throws the error with its own class, such as `tree_error`.
///
/// It is the same type in every language mode. Where there is a `std::expected`, it converts to
/// `std::expected<T, error>`, with a `std::reference_wrapper` for a reference.
template <detail::result_value T>
class [[nodiscard]] result : public detail::outcome {
public:
    using value_type = T;
    using error_type = pagewalk::error;

    [[nodiscard]] T& value() & {
        require_value();
        return *value_;
    }
    [[nodiscard]] const T& value() const& {
        require_value();
        return *value_;
    }
    [[nodiscard]] T value() && { return std::forward<T>(value()); }

    T& operator*() & { return value(); }
    const T& operator*() const& { return value(); }
    T operator*() && { return std::forward<T>(value()); }
    auto* operator->() { return std::addressof(value()); }
    auto* operator->() const { return std::addressof(value()); }

    template <std::convertible_to<std::remove_cvref_t<T>> Other = std::remove_cvref_t<T>>
    [[nodiscard]] std::remove_cvref_t<T> value_or(Other&& other) const {
        if (has_value())
            return value();
        return std::forward<Other>(other);
    }

#ifdef __cpp_lib_expected
    operator std::expected<detail::unreferenced<T>, pagewalk::error>() const&
        requires std::copy_constructible<detail::unreferenced<T>>
    {
        return result(*this);
    }
    operator std::expected<detail::unreferenced<T>, pagewalk::error>() && {
        if (!has_value())
            return std::unexpected(error());
        return std::expected<detail::unreferenced<T>, pagewalk::error>(std::in_place, std::move(*value_));
    }
#endif

private:
    friend detail::access;

    result(std::in_place_t /*tag*/, T&& given) : value_(std::in_place, std::forward<T>(given)) {}
    explicit result(detail::caught_error failure) : outcome(std::move(failure)) {}

    std::optional<detail::unreferenced<T>> value_;
};

template <>
class [[nodiscard]] result<void> : public detail::outcome {
public:
    using value_type = void;
    using error_type = pagewalk::error;

    void value() const { require_value(); }

#ifdef __cpp_lib_expected
    operator std::expected<void, pagewalk::error>() const {
        if (!has_value())
            return std::unexpected(error());
        return {};
    }
#endif

private:
    friend detail::access;

    result() = default;
    explicit result(detail::caught_error failure) : outcome(std::move(failure)) {}
};

namespace detail {

template <class T>
using result_for = result<std::conditional_t<std::is_lvalue_reference_v<T>, T, std::remove_cvref_t<T>>>;

} // namespace detail

/// Calls `work`, and returns what it gives or the `error` that it throws: `attempt([&] { return send(...);
/// })`. Any other exception, such as one of your own, passes through.
template <std::invocable Work>
detail::result_for<std::invoke_result_t<Work>> attempt(Work&& work) {
    using made = detail::result_for<std::invoke_result_t<Work>>;
    using value = typename made::value_type;
    try {
        if constexpr (std::is_void_v<value>) {
            std::invoke(std::forward<Work>(work));
            return detail::access::make<made>();
        } else {
            return detail::access::make<made>(std::in_place,
                                              static_cast<value>(std::invoke(std::forward<Work>(work))));
        }
    } catch (const error& problem) {
        return detail::access::make<made>(detail::caught_error{problem});
    }
}

} // namespace pagewalk
