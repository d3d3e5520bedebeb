#pragma once

#include <pagewalk/http/param.hpp>

#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk::detail {

/// A secret and its place in a request, shared by all walks that use it.
class credential {
public:
    credential(param where, std::string prefix, std::string_view secret, std::string source = {},
               std::function<std::string()> fetch = {}, std::string account = {})
        : where_(std::move(where)),
          prefix_(std::move(prefix)),
          secret_(trimmed(secret)),
          source_(std::move(source)),
          account_(std::move(account)),
          fetch_(std::move(fetch)) {}

    [[nodiscard]] const param& where() const { return where_; }
    /// What the secret was made from, which is as secret.
    [[nodiscard]] const std::string& source() const { return source_; }

    /// What tells one holder of such a secret from another.
    [[nodiscard]] std::string_view account(std::string_view secret) const {
        return account_.empty() ? secret : account_;
    }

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
    std::string account_;
    std::function<std::string()> fetch_;
    std::future<std::string> fetched_;
    std::mutex mutex_;
};

} // namespace pagewalk::detail
