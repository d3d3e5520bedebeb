#pragma once

#include <pagewalk/core/place.hpp>
#include <pagewalk/watermark/policy.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk {

struct sync_token_settings {
    field at{}; ///< Where a reply gives the token. A function source sets `page::mark`, and reads
                ///< `position::mark`.
    /// Carries it in the next run. Without one the token is the URL that the next run starts at.
    pagewalk::param param{};
};

/// The server gives an opaque token for the next run, usually on the last page. The first one given is
/// saved, after the last page. When the server lets it expire, see `options::restart_when_expired`.
class sync_token {
public:
    static constexpr std::string_view name = "sync_token";
    static constexpr bool misses_no_change = true;

    explicit sync_token(sync_token_settings settings = {}) : settings_(std::move(settings)) {}

    static void start(const std::optional<std::string>& saved, position& at) { at.mark = saved; }

    PAGEWALK_DECL void write(const position& at, request& into) const;
    PAGEWALK_DECL void read(const reply& answer, page_facts& facts) const;

    std::optional<std::string> advance(const page_info& page, const progress& now) {
        if (!given_)
            given_ = page.mark;
        if (now.caught_up && !given_) {
            detail::fail_at(error_kind::bad_reply, settings_.at ? settings_.at.places().front() : "",
                            {"the last page has no sync token"});
        }
        return now.caught_up ? given_ : std::nullopt;
    }

private:
    friend detail::access;

    sync_token_settings settings_;
    std::optional<std::string> given_;
};

} // namespace pagewalk
