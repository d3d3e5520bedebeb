#pragma once

#include <pagewalk/detail/base/access.hpp>
#include <pagewalk/http/param.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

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

/// A secret and its place in a request, shared by all walks that use it.
class credential {
public:
    credential(param where, std::string prefix, std::string_view secret, std::string source = {},
               std::function<std::string()> fetch = {})
        : where_(std::move(where)),
          prefix_(std::move(prefix)),
          secret_(trimmed(secret)),
          source_(std::move(source)),
          fetch_(std::move(fetch)) {}

    [[nodiscard]] const param& where() const { return where_; }
    /// What the secret was made from, which is as secret.
    [[nodiscard]] const std::string& source() const { return source_; }

    /// Puts the secret into `wire`, and returns it.
    std::string apply(request& wire) {
        const std::scoped_lock lock(mutex_);
        if (secret_.empty() && fetch_)
            secret_ = trimmed(fetched_.valid() ? fetched_.get() : fetch_());
        if (!secret_.empty())
            where_.write(wire, prefix_ + secret_);
        return secret_;
    }

    /// Whether `apply` would wait for a new secret. If so, that is being fetched on another thread.
    bool fetching() {
        const std::unique_lock lock(mutex_, std::try_to_lock);
        if (!lock || !secret_.empty() || !fetch_)
            return !lock && fetch_;
        if (!fetched_.valid())
            fetched_ = std::async(std::launch::async, std::ref(fetch_));
        return fetched_.wait_for(duration::zero()) != std::future_status::ready;
    }

    /// Drops `refused` unless another walk has replaced it already. Returns whether there can be a new one.
    bool expire(std::string_view refused) {
        const std::scoped_lock lock(mutex_);
        if (fetch_ && secret_ == refused)
            secret_.clear();
        return static_cast<bool>(fetch_);
    }

private:
    param where_;
    std::string prefix_;
    std::string secret_;
    std::string source_;
    std::function<std::string()> fetch_;
    std::future<std::string> fetched_;
    std::mutex mutex_;
};

} // namespace detail

/// How requests are authenticated. The secret goes to the API's own origin only, and reaches no error,
/// event or checkpoint. `{}` sends none.
class auth {
public:
    auth() = default;

private:
    friend detail::access;

    explicit auth(std::shared_ptr<detail::credential> state) : state_(std::move(state)) {}

    std::shared_ptr<detail::credential> state_;
};

/// `Authorization: Bearer`. An empty token sends nothing.
inline auth bearer(std::string_view token) {
    return detail::access::make<auth>(
        std::make_shared<detail::credential>(param::header("Authorization"), "Bearer ", token));
}

/// A bearer token that `fetch` gives: before the first request, and once more after a 401.
/// It is called by one thread at a time. If it throws a transient `error`, it is retried as a request is.
inline auth refreshing_bearer(std::function<std::string()> fetch) {
    return detail::access::make<auth>(std::make_shared<detail::credential>(
        param::header("Authorization"), "Bearer ", "", "", std::move(fetch)));
}

inline auth basic(std::string_view user, std::string_view password) {
    return detail::access::make<auth>(std::make_shared<detail::credential>(
        param::header("Authorization"), "Basic ", detail::base64(detail::cat({user, ":", password})),
        std::string(password.empty() ? user : password)));
}

/// `api_key(param::header("X-Api-Key"), key)`, or `api_key("api_key", key)` for the query.
inline auth api_key(param where, std::string_view key) {
    return detail::access::make<auth>(std::make_shared<detail::credential>(std::move(where), "", key));
}

} // namespace pagewalk
