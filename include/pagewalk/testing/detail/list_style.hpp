#pragma once

// What a source expects of its server, read off its settings.

#include <pagewalk/cursor/by_keyset.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/watermark/server_mark.hpp>
#include <pagewalk/watermark/sync_token.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pagewalk::detail {

enum class paging : std::uint8_t { whole, page, offset, token, link, keyset };

struct list_style {
    /// Throws `error_kind::bad_setting` if no server can be made of it.
    PAGEWALK_DECL explicit list_style(const http_source& list);

    endpoint where;
    std::string path; ///< The whole path of the list's URL, with its `{names}`.
    request bare;     ///< Before the cursor has its say.
    version_layout versions;
    source_traits traits;

    paging by = paging::whole;
    param position; ///< Carries the page number, offset or token.
    param size_param;
    std::uint64_t size = 0;
    field size_echo;
    bool from_zero = false;
    field next;
    std::optional<std::string> first_token;
    bool token_always = false;
    std::vector<keyset_part> parts; ///< `by_last_key` is a keyset of one.
    bool inclusive = false;

    std::optional<server_mark_settings> mark;
    std::optional<sync_token_settings> sync;

private:
    PAGEWALK_DECL void read_cursor(const erased_cursor& steer);
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/testing/detail/list_style.ipp>
#endif
