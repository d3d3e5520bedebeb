// Defines what http/auth.hpp declares.

#include <pagewalk/core/detail/base64.hpp>
#include <pagewalk/http/detail/credential.hpp>

#include <cstddef>

namespace pagewalk {

auth auth::with(const auth& other) const {
    auth both = *this;
    both.state_.insert(both.state_.end(), other.state_.begin(), other.state_.end());
    return both;
}

auth bearer(const secret& token) {
    return api_key(detail::bearer_header(), token);
}

auth refreshing_bearer(std::function<std::string()> fetch) {
    return detail::access::make<auth>(std::make_shared<detail::credential>(
        detail::bearer_header(),
        detail::renewal{[fetch = std::move(fetch)](const request&) { return detail::pass{fetch()}; }}));
}

auth basic(const secret& user, const secret& password) {
    const auto read = [user, password] {
        constexpr std::size_t shortest_token = 24; // A shorter password may be one that a person chose.
        const std::string name = user.text();
        const std::string word = password.text();
        return detail::pass{detail::base64(detail::cat({name, ":", word})),
                            {word.empty() ? name : word},
                            word.size() < shortest_token ? name : ""};
    };
    return detail::access::make<auth>(
        std::make_shared<detail::credential>(param::header("Authorization").spelled("Basic {}"), read));
}

auth api_key(param where, const secret& key) {
    return detail::access::make<auth>(
        std::make_shared<detail::credential>(std::move(where), [key] { return detail::pass{key.text()}; }));
}

} // namespace pagewalk
