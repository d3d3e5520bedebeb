#pragma once

#include <pagewalk/testing/dialects.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// eArhiva's `POST outbound`, with its idempotency keys and `Prefer: wait`.
class simulated_outbox {
public:
    simulated_outbox(testing::virtual_clock clock, duration processing, std::size_t megabytes)
        : clock_(std::move(clock)), processing_(processing), megabytes_(megabytes) {}

    [[nodiscard]] std::size_t size() const { return documents_.size(); }

    response post(const request& question) {
        if (question.body.size() > megabytes_ << 20U)
            return error_reply(413, "EARH-2012", cat({"Дозволени се до ", megabytes_, " MB."}));
        const std::string key = question.headers.find("X-Idempotency-Key").value_or("");
        auto known = std::find_if(documents_.begin(), documents_.end(), [&](const document& each) {
            return !key.empty() && each.key == key && clock_.now() < each.created + std::chrono::hours(1);
        });
        response answer{.status = known == documents_.end() ? 201 : 200};
        if (known == documents_.end())
            known = documents_.insert(known, {key, hash_bytes(question.body), clock_.now()});
        if (known->content != hash_bytes(question.body))
            return error_reply(409, "EARH-2010", "Ознаката е употребена за друга содржина.");
        if (const std::string prefer = question.headers.find("Prefer").value_or("");
            prefer.starts_with("wait=")) {
            const std::chrono::seconds wait(std::min(to_integer<int>(prefer.substr(5)).value_or(0), 30));
            clock_.advance(std::clamp<duration>(known->created + processing_ - clock_.now(), {}, wait));
            answer.headers.add("Preference-Applied", cat({"wait=", wait.count()}));
        }
        answer.body = get(cat({"sent-", known - documents_.begin()})).body;
        return answer;
    }

    [[nodiscard]] response get(std::string_view id) const {
        const std::size_t index = to_integer<std::size_t>(id.substr(id.find('-') + 1)).value_or(size());
        if (index >= size())
            return error_reply(404, "NOT_FOUND", "no such document");
        const bool done = clock_.now() >= documents_[index].created + processing_;
        return {.body = cat({R"({"docUid":)", json_string(id),
                             done ? R"(,"status":300,"ujp":{"euid":"E1","qrLink":"qr"}})"
                                  : R"(,"status":210,"ujp":null})"})};
    }

private:
    struct document {
        std::string key;
        std::uint64_t content;
        instant created;
    };

    testing::virtual_clock clock_;
    duration processing_;
    std::size_t megabytes_;
    std::vector<document> documents_;
};

} // namespace pagewalk::detail
