#pragma once

#include <pagewalk/apis/earhiva.hpp>
#include <pagewalk/send/send.hpp>

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <utility>

namespace pagewalk::apis {

struct outbound_settings {
    std::optional<idempotency_key> key{}; ///< Make and store one first, if the send must survive a crash.
    /// Wait for the tax authority's `ujp`: the server does for this long, 30 s at most, and polling goes on
    /// from there.
    std::chrono::seconds wait{};
    duration poll_every = std::chrono::seconds(2);
    duration poll_for = std::chrono::minutes(2);
};

/// `POST outbound`: sends a UBL invoice exactly once. See `send` for what it throws.
inline receipt send_outbound(const earhiva& to, std::string xml, outbound_settings settings = {},
                             const options& how = {}) {
    submission invoice{.path = "outbound",
                       .body = std::move(xml),
                       .headers = {{"Content-Type", to.assumed().document_type}},
                       .id = "/docUid",
                       .key_param = param::header("X-Idempotency-Key"),
                       .key_lifetime = std::chrono::hours(1),
                       .key = std::move(settings.key),
                       .prefer_wait = std::min(settings.wait, std::chrono::seconds(30)),
                       .poll_every = settings.poll_every,
                       .poll_for = settings.poll_for,
                       .key_reused_code = "EARH-2010"};
    if (settings.wait > duration::zero()) {
        // 210 and 220 are still on their way. Any other status with no `ujp` is final.
        invoice.pending = [status = to.assumed().document_status](const row& document) {
            const auto code = document.get<std::optional<raw_json>>(status).value_or(raw_json{"210"}).text;
            return !document.get<std::optional<raw_json>>("/ujp") &&
                   (code == "210" || code == "220" || code == "\"210\"" || code == "\"220\"");
        };
    }
    return send(to.connection(), std::move(invoice), how);
}

} // namespace pagewalk::apis
