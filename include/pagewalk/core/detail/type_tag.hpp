#pragma once

#include <memory>

namespace pagewalk::detail {

/// Its address tells a type from all others, without RTTI. It is not const, so that no linker merges two.
template <class T>
inline char type_tag = 0;

/// The address of `model` if `tag` is that of its type, and else null.
template <class T>
const void* target_in(const T& model, const char* tag) {
    return tag == &type_tag<T> ? std::addressof(model) : nullptr;
}

/// The model in an erased cursor or policy, if it is a `T`.
template <class T, class Erased>
const T* target(const Erased& erased) {
    return static_cast<const T*>(erased.target(&type_tag<T>));
}

} // namespace pagewalk::detail
