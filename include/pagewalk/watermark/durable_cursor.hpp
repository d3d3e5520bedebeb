#pragma once

#include <pagewalk/watermark/policy.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace pagewalk {

/// The cursor's own token is the watermark. It is saved after every page, the last and empty ones
/// included; a page without one keeps the one before.
struct durable_cursor {
    static constexpr std::string_view name = "durable_cursor";
    static constexpr policy_needs needs{.durable = true};
    static constexpr bool saves_midway = true;

    static void start(const std::optional<std::string>& saved, position& at) { at.token = saved; }

    static std::optional<std::string> advance(const page_info& /*page*/, const progress& now) {
        return now.next.token;
    }
};

} // namespace pagewalk
