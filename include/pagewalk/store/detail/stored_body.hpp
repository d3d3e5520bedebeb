#pragma once

#include <pagewalk/json/detail/compare.hpp>
#include <pagewalk/json/detail/edit.hpp>
#include <pagewalk/json/row.hpp>

#include <string>
#include <string_view>

namespace pagewalk::detail {

/// What a store holds once `read` is applied to `stored`, which is empty if there was none.
inline std::string body_after(std::string_view stored, const row& read) {
    return read.change() == change::patch ? merged(stored, read.json()) : std::string(read.json());
}

/// Other escapes or white space make no other row.
inline bool same_body(std::string_view stored, std::string_view fresh) {
    return stored == fresh || same_json(stored, fresh);
}

/// Whether applying `read` would leave the row as it is.
inline bool is_unchanged(std::string_view stored, const row& read) {
    return read.change() == change::patch ? same_body(stored, body_after(stored, read))
                                          : same_body(stored, read.json());
}

} // namespace pagewalk::detail
