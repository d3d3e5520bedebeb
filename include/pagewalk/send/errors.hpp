#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/send/idempotency_key.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

namespace pagewalk {

/// The server says, by `submission::key_reused_code`, that the key was used before with other content.
class key_reused : public error {
public:
    explicit key_reused(error_details details) : error(std::move(details)) {}
};

/// 413: the document is larger than the server takes, and this call created nothing.
class too_large : public error {
public:
    explicit too_large(error_details details) : error(std::move(details)) {}

    /// The limit that the server's message states: the smallest size in MB that it names.
    [[nodiscard]] std::optional<double> limit_megabytes() const {
        std::optional<double> smallest;
        std::string text = detail::lowered(details().vendor_message);
        std::replace(text.begin(), text.end(), ',', '.');
        for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string::npos;) {
            double number = 0; // By hand, since libc++ has no `from_chars` for it.
            double divisor = 1;
            for (; detail::is_digit(text[at]); ++at)
                number = (number * 10) + (text[at] - '0');
            for (at += text[at] == '.' ? 1U : 0U; detail::is_digit(text[at]); ++at, divisor *= 10)
                number = (number * 10) + (text[at] - '0');
            number /= divisor;
            const std::string_view unit = detail::trimmed(std::string_view(text).substr(at));
            if ((unit.starts_with("mb") || unit.starts_with("mib") || unit.starts_with("МБ")) &&
                number < smallest.value_or(number + 1))
                smallest = number;
        }
        return smallest;
    }
};

/// The document may or may not have been created. If `details().transient`, the server still knows the key,
/// and sending again with it is safe. Otherwise look for the document before you send it again.
class outcome_unknown : public error {
public:
    outcome_unknown(error_details details, const std::optional<idempotency_key>& key)
        : error(std::move(details)), key_(std::make_shared<const std::optional<idempotency_key>>(key)) {}

    [[nodiscard]] const std::optional<idempotency_key>& key() const { return *key_; }

private:
    std::shared_ptr<const std::optional<idempotency_key>> key_;
};

} // namespace pagewalk
