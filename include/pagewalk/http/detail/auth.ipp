// Defines what http/auth.hpp declares.

#include <pagewalk/core/detail/base64.hpp>
#include <pagewalk/http/detail/credential.hpp>

#include <cstddef>

namespace pagewalk {

auth bearer(std::string_view token) {
    return detail::access::make<auth>(
        std::make_shared<detail::credential>(param::header("Authorization"), "Bearer ", token));
}

auth refreshing_bearer(std::function<std::string()> fetch) {
    return detail::access::make<auth>(std::make_shared<detail::credential>(
        param::header("Authorization"), "Bearer ", "", "", std::move(fetch)));
}

auth basic(std::string_view user, std::string_view password) {
    constexpr std::size_t shortest_token = 24; // A shorter password may be one that a person chose.
    return detail::access::make<auth>(std::make_shared<detail::credential>(
        param::header("Authorization"), "Basic ", detail::base64(detail::cat({user, ":", password})),
        std::string(password.empty() ? user : password), nullptr,
        std::string(password.size() < shortest_token ? user : "")));
}

auth api_key(param where, std::string_view key) {
    return detail::access::make<auth>(std::make_shared<detail::credential>(std::move(where), "", key));
}

} // namespace pagewalk
