#pragma once

#include <pagewalk/core/report.hpp>
#include <pagewalk/http/headers.hpp>
#include <pagewalk/http/quota_window.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mirror {

struct usage_error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The words after the verb: `--name value`, `--name=value`, switches, and the rest. All throw `usage_error`.
class arguments {
public:
    arguments(std::span<char* const> words, const std::vector<std::string_view>& valued,
              const std::vector<std::string_view>& switches);

    [[nodiscard]] bool has(std::string_view name) const { return given_.contains(name); }
    [[nodiscard]] std::optional<std::string> find(std::string_view name) const;
    [[nodiscard]] std::string required(std::string_view name) const;
    [[nodiscard]] std::optional<std::uint64_t> number(std::string_view name) const;
    /// Seconds, or a number with `ms`, `s`, `m`, `h` or `d`.
    [[nodiscard]] std::optional<pagewalk::duration> interval(std::string_view name) const;
    /// From 0 to 1, or a percentage.
    [[nodiscard]] std::optional<double> share(std::string_view name) const;
    /// Every `--set NAME=VALUE`.
    [[nodiscard]] std::map<std::string, std::string> variables() const;
    /// `--quota 100/1s,10000/1h`.
    [[nodiscard]] std::vector<pagewalk::quota_window> quota() const;
    /// Every `--header`.
    [[nodiscard]] pagewalk::headers headers() const;
    [[nodiscard]] const std::vector<std::string>& rest() const { return rest_; }

private:
    std::map<std::string, std::vector<std::string>, std::less<>> given_;
    std::vector<std::string> rest_;
};

/// `PAGEWALK_TOKEN`, or nothing.
std::string token();

} // namespace mirror
