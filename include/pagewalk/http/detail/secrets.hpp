#pragma once

#include <pagewalk/http/headers.hpp>
#include <pagewalk/http/url.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// Takes credentials out of text that is shown or stored. Servers echo them in messages and links.
class secrets {
public:
    /// A very short one is no secret, and masking it would garble messages.
    void add_credential(std::string_view secret) { add(secret, 4, true); }

    /// Any of the API's headers is masked, with or without a scheme before it. One that is named like a
    /// credential is one; another may be a version or a tenant, which links need.
    PAGEWALK_DECL void add_header(const name_value& line);

    /// `url` without the parameter `name`, and without any whose value is a credential.
    [[nodiscard]] PAGEWALK_DECL std::string strip(std::string_view url, std::string_view name) const;

    /// Whether `text` holds a credential that `innocent` does not.
    [[nodiscard]] PAGEWALK_DECL bool leak_into(std::string_view text, std::string_view innocent) const;

    [[nodiscard]] PAGEWALK_DECL std::string hide(std::string_view text) const;

    /// Also masks a user name and password, and parameters that are named like credentials.
    [[nodiscard]] PAGEWALK_DECL std::string hide_in_url(std::string_view url) const;

    PAGEWALK_DECL static bool sounds_secret(std::string_view name);

private:
    static constexpr std::size_t telling_length = 8; // A shorter value may be a page number by chance.

    struct known {
        std::string value;
        bool is_credential;
    };

    PAGEWALK_DECL void add(std::string_view secret, std::size_t shortest, bool is_credential);

    /// The length of `secret` at the start of `text`, where any byte may be escaped as in a URL, JSON or
    /// HTML. With `or_start`, also of what an excerpt has left of it.
    PAGEWALK_DECL static std::size_t spelled_length(std::string_view text, std::string_view secret,
                                                    bool or_start);

    std::vector<known> values_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/secrets.ipp>
#endif
