#pragma once

#include <pagewalk/core/detail/access.hpp>
#include <pagewalk/core/detail/call.hpp>
#include <pagewalk/http/request.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace pagewalk {

namespace detail {

struct transport_state {
    std::function<void(const request&, response&)> send{};
    std::function<std::shared_ptr<multiplexer>()> open_multiplexer{}; ///< Null if the transport has none.
    const void* identity = nullptr;
};

} // namespace detail

/// Any transport. It keeps a copy, as `std::function` does, which all sources made from it share. One that
/// cannot be copied is moved in or, as an lvalue or in `std::ref`, referred to, and must then outlive them.
class any_transport {
public:
    /// No transport: enough for sources that only an `http_walk` reads.
    any_transport() = default;

    template <transport Transport>
        requires(!std::same_as<std::remove_cvref_t<Transport>, any_transport>)
    any_transport(Transport&& given) { // NOLINT(bugprone-forwarding-reference-overload): it is constrained
        if constexpr (!std::constructible_from<std::decay_t<Transport>, Transport>)
            bind(std::addressof(given));
        else
            bind(std::make_shared<std::decay_t<Transport>>(std::forward<Transport>(given)));
    }

    void operator()(const request& question, response& answer) const {
        if (!state_.send)
            detail::fail(error_kind::bad_setting, {"this source has no transport; drive it with http_walk"});
        answer.status = 200;
        answer.headers.clear();
        answer.body.clear();
        state_.send(question, answer);
    }

private:
    friend detail::access;

    template <class Pointer>
    void bind(Pointer target) {
        using many = detail::multiplexing<std::remove_cvref_t<std::unwrap_ref_decay_t<decltype(*target)>>>;
        if constexpr (requires { many::open(*target); }) {
            state_.open_multiplexer = [target] { return many::open(*target); };
            state_.identity = many::identity(*target);
        }
        state_.send = [target = std::move(target)](const request& question, response& answer) {
            if constexpr (std::invocable<decltype(*target), const request&, response&>)
                (*target)(question, answer);
            else
                answer = (*target)(question);
        };
    }

    detail::transport_state state_;
};

} // namespace pagewalk
