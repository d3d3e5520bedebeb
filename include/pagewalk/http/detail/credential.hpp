#pragma once

#include <pagewalk/core/instant.hpp>
#include <pagewalk/http/param.hpp>

#include <cstdint>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

inline param bearer_header() {
    return param::header("Authorization").spelled("Bearer {}");
}

/// What a request shows to be let in.
struct pass {
    std::string text{};                 ///< An empty one is not sent.
    std::vector<std::string> sources{}; ///< What it was made from, which is as secret.
    std::string account{};              ///< Tells one holder from another, if `text` does not.
    std::optional<duration> lifetime{};
};

/// How a pass that expires is got.
struct renewal {
    /// Is given the request that needs it, for its limits and its cancellation.
    std::function<pass(const request&)> fetch{};
    /// How long a refusal stands. A thousand lists must not each try a wrong password.
    duration refusal_stands{};
};

/// A secret and its place in a request, shared by all walks that use it.
class credential {
public:
    /// `read` is called for each request.
    credential(param where, std::function<pass()> read) : where_(std::move(where)), read_(std::move(read)) {}
    credential(param where, renewal how) : where_(std::move(where)), renewal_(std::move(how)) {}

    [[nodiscard]] const param& where() const { return where_; }

    /// Puts the pass into `wire`, and returns it. `now` is on the steady clock.
    pass apply(request& wire, instant now) {
        pass made = read_ ? read_() : current(wire, now);
        made.text = std::string(trimmed(made.text));
        if (!made.text.empty())
            where_.write(wire, made.text);
        return made;
    }

    /// Whether `apply` would wait for a new pass. If so, that is being fetched on another thread.
    bool fetching(const request& wire, instant now) {
        if (read_)
            return false;
        const std::unique_lock lock(mutex_, std::try_to_lock);
        if (!lock || !is_due(now) || now < refused_until_)
            return !lock;
        if (!fetched_.valid())
            fetched_ = std::async(std::launch::async, std::ref(renewal_.fetch), wire);
        return fetched_.wait_for(duration::zero()) != std::future_status::ready;
    }

    /// Drops `refused` unless another walk has replaced it already. Returns whether a new one may help. If
    /// the request was refused `before`, that takes a sign that others have used this one up.
    bool expire(std::string_view refused, bool before) {
        if (read_)
            return trimmed(read_().text) != refused;
        const std::scoped_lock lock(mutex_);
        if (trimmed(held_.text) != refused)
            return true;
        if (before && uses_ == 1)
            return false;
        held_ = {};
        return true;
    }

private:
    [[nodiscard]] bool is_due(instant now) const { return held_.text.empty() || now >= good_until_; }

    pass current(const request& wire, instant now) {
        const std::scoped_lock lock(mutex_);
        if (is_due(now)) {
            if (now < refused_until_)
                throw error(*refusal_);
            try {
                held_ = fetched_.valid() ? fetched_.get() : renewal_.fetch(wire);
            } catch (const error& problem) {
                if (problem.kind() == error_kind::denied && renewal_.refusal_stands > duration::zero()) {
                    refusal_ = problem;
                    refused_until_ = now + renewal_.refusal_stands;
                }
                throw;
            }
            good_until_ = held_.lifetime ? now + (*held_.lifetime / 10 * 9) : instant::max();
            uses_ = 0;
        }
        ++uses_;
        return held_;
    }

    param where_;
    std::function<pass()> read_;
    renewal renewal_;

    std::mutex mutex_; // Guards the rest.
    pass held_;
    instant good_until_{};
    std::uint64_t uses_ = 0;
    std::optional<error> refusal_;
    instant refused_until_ = instant::min();
    std::future<pass> fetched_;
};

} // namespace pagewalk::detail
