#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/http/url.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

/// `text`, unless the next link has run into it, where it would be overlooked.
PAGEWALK_DECL std::string_view without_link(std::string_view text);

/// Takes a parameter's value, quoted or bare, off the front of `rest`.
PAGEWALK_DECL std::string take_link_value(std::string_view& rest);

/// Whether a link's `anchor` makes it the link of something other than the reply to `url`.
inline bool anchored_elsewhere(std::string_view anchor, std::string_view url) {
    return anchor.find('#') != std::string_view::npos || resolve_url(url, anchor) != resolve_url(url, "");
}

/// The target of the first link with this relation in the `Link` header (RFC 8288) of the reply to `url`. A
/// broken header is an error, since taking it for one without the link would end a walk early.
PAGEWALK_DECL std::optional<std::string> find_link(std::string_view rest, std::string_view relation,
                                                   std::string_view url = {});

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/link.ipp>
#endif
