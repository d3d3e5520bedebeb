#pragma once

#include <pagewalk/core/detail/record.hpp>
#include <pagewalk/core/options.hpp>

#include <string>
#include <string_view>

namespace pagewalk {

/// Makes all sends of one document the same send. Store it before the first, and give it again after a crash.
struct idempotency_key {
    std::string value{};
    instant created{}; ///< No later than its first use. The server forgets a key, so its age matters.

    /// A new random key.
    static idempotency_key make(const runtime& clock = {}) {
        return {detail::to_hex(detail::unpredictable()) + detail::to_hex(detail::unpredictable()),
                clock.now()};
    }

    /// One line of ASCII.
    [[nodiscard]] std::string to_string() const {
        return detail::record_writer("key", format)
            .add("value", value)
            .add("created", created.to_string())
            .finish();
    }

    /// Reads what `to_string` wrote. Throws `error_kind::bad_checkpoint` if it is damaged or too new.
    static idempotency_key parse(std::string_view text) {
        const detail::record_reader in(text, "key", format, detail::longest_record);
        return {in.get("value"), parse_instant(in.get("created"))};
    }

    friend bool operator==(const idempotency_key&, const idempotency_key&) = default;

private:
    static constexpr unsigned format = 1;
};

} // namespace pagewalk
