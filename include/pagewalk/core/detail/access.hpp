#pragma once

#include <utility>

namespace pagewalk::detail {

/// The library's way in to the private parts of its public types.
struct access {
    template <class T>
    static auto& state(T& object) {
        return object.state_;
    }
    template <class T>
    static auto& rows(T& object) {
        return object.rows_;
    }
    template <class T>
    static const auto& settings(const T& object) {
        return object.settings_;
    }
    template <class T, class... Arguments>
    static T make(Arguments&&... arguments) {
        return T(std::forward<Arguments>(arguments)...);
    }
};

} // namespace pagewalk::detail
