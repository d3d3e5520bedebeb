// Defines what http/auth.hpp declares.

#include <pagewalk/http/detail/credential.hpp>

#include <cstddef>

namespace pagewalk {

namespace detail {

inline std::string base64(std::string_view bytes) {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string out;
    for (std::size_t i = 0; i < bytes.size(); i += 3) {
        unsigned group = 0;
        for (std::size_t j = i; j < i + 3; ++j)
            group = (group << 8U) | (j < bytes.size() ? static_cast<unsigned char>(bytes[j]) : 0U);
        for (std::size_t j = 0; j < 4; ++j)
            out += i + j <= bytes.size() ? alphabet[(group >> (18 - (6 * j))) & 63U] : '=';
    }
    return out;
}

} // namespace detail

auth bearer(std::string_view token) {
    return detail::access::make<auth>(
        std::make_shared<detail::credential>(param::header("Authorization"), "Bearer ", token));
}

auth refreshing_bearer(std::function<std::string()> fetch) {
    return detail::access::make<auth>(std::make_shared<detail::credential>(
        param::header("Authorization"), "Bearer ", "", "", std::move(fetch)));
}

auth basic(std::string_view user, std::string_view password) {
    return detail::access::make<auth>(std::make_shared<detail::credential>(
        param::header("Authorization"), "Basic ", detail::base64(detail::cat({user, ":", password})),
        std::string(password.empty() ? user : password)));
}

auth api_key(param where, std::string_view key) {
    return detail::access::make<auth>(std::make_shared<detail::credential>(std::move(where), "", key));
}

} // namespace pagewalk
