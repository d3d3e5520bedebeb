#pragma once

#include <pagewalk/core/detail/text.hpp>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk {

/// A header or a query parameter, as plain text.
struct name_value {
    std::string name;
    std::string value;
};

/// Header lines, in order. Names are compared without case.
class headers {
public:
    headers() = default;
    headers(std::initializer_list<name_value> lines) : lines_(lines) {}

    PAGEWALK_NOINLINE void add(std::string_view name, std::string_view value) {
        lines_.push_back({std::string(name), std::string(value)});
    }

    /// Replaces every line of this name.
    PAGEWALK_DECL void set(std::string_view name, std::string_view value);

    /// The values of all lines of this name, joined by commas.
    [[nodiscard]] PAGEWALK_DECL std::optional<std::string> find(std::string_view name) const;

    void clear() { lines_.clear(); }
    [[nodiscard]] auto begin() const { return lines_.begin(); }
    [[nodiscard]] auto end() const { return lines_.end(); }

private:
    std::vector<name_value> lines_;
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/headers.ipp>
#endif
