#pragma once

#include <pagewalk/describe/check.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace pagewalk {

struct draft_settings {
    /// The members of the description's `api` beside `base_url`, as a JSON object: `auth`, `headers` and so
    /// on.
    std::string api = "{}";
    description_settings reading{};
    /// A filter to try before the usual ones: `NAME`, or `NAME=TEXT` with `{}` for the time.
    std::string since{};
};

/// A description for a person to read and finish.
struct draft {
    std::string json{};
    std::vector<std::string> guesses{}; ///< What it says that no reply could show, and what it leaves out.
    std::vector<finding> findings{};    ///< Of its `check`.
};

/// Drafts a description of the JSON list at `url`, by reading it and trying the usual parameters on it, and
/// checks the draft. It sends only GET requests. Throws if the URL gives no rows.
[[nodiscard]] PAGEWALK_DECL draft describe(std::string_view url, const any_transport& http,
                                           const draft_settings& given = {}, const options& settings = {});

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/describe/detail/draft.ipp>
#endif
