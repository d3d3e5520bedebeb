#pragma once

#include <pagewalk/http/request.hpp>

#include <cstddef>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk::testing {

/// A 200 with this body.
inline response ok(std::string body, headers lines = {}) {
    return {.status = 200, .headers = std::move(lines), .body = std::move(body)};
}

/// A transport that gives prepared responses in order, and keeps the requests. A status of 0 stands for a
/// dropped connection. A request past the last response throws `std::logic_error`.
class script {
public:
    script() = default;
    script(std::initializer_list<response> responses) : responses_(responses) {}
    // No copies, so that an `api` refers to it.
    script(script&&) = default;
    script& operator=(script&&) = default;
    script(const script&) = delete;
    script& operator=(const script&) = delete;
    ~script() = default;

    /// Adds `next`, that many times.
    script& then(const response& next, std::size_t times = 1) {
        responses_.insert(responses_.end(), times, next);
        return *this;
    }

    response operator()(const request& question) {
        requests_.push_back(question);
        if (requests_.size() > responses_.size())
            throw std::logic_error(
                detail::cat({"the script has no response for request ", requests_.size()}));
        if (responses_[requests_.size() - 1].status == 0)
            throw error(
                {.kind = error_kind::transport, .cause = "the connection was dropped", .transient = true});
        return responses_[requests_.size() - 1];
    }

    [[nodiscard]] const std::vector<request>& requests() const { return requests_; }

private:
    std::vector<response> responses_;
    std::vector<request> requests_;
};

} // namespace pagewalk::testing
