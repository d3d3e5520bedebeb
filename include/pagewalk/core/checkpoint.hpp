#pragma once

#include <pagewalk/core/detail/access.hpp>
#include <pagewalk/core/detail/record.hpp>

#include <compare>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk {

/// Names one list of one tenant. Tokens and page sizes are no part of it.
struct stream_id {
    std::string api{};
    std::string scope{}; ///< The tenant.
    std::string resource{};
    std::string filter{};

    [[nodiscard]] std::string to_string() const {
        return detail::cat(
            {api, " ", resource, filter.empty() ? "" : "?", filter, scope.empty() ? "" : " of ", scope});
    }

    friend auto operator<=>(const stream_id&, const stream_id&) = default;
};

/// Where the next run of a stream starts. A watermark policy makes it; the caller only stores it.
class checkpoint {
public:
    checkpoint(stream_id stream, std::string policy, std::string mark)
        : stream_(std::move(stream)), policy_(std::move(policy)), mark_(std::move(mark)) {}

    /// Reads what `to_string` wrote. Throws `error_kind::bad_checkpoint` if it is damaged or too new.
    static checkpoint parse(std::string_view text, std::size_t longest = detail::longest_record) {
        const detail::record_reader in(text, "checkpoint", format, longest);
        checkpoint read({in.get("api"), in.get("scope"), in.get("resource"), in.get("filter")},
                        in.get("policy"), in.get("mark"));
        read.state_ = in.find("bounds").value_or("");
        return read;
    }

    /// One line of ASCII. Store this: it also holds what the walk learned of the `since` filter.
    [[nodiscard]] std::string to_string() const {
        detail::record_writer out("checkpoint", state_.empty() ? 1 : format);
        out.add("api", stream_.api).add("scope", stream_.scope).add("resource", stream_.resource);
        out.add("filter", stream_.filter).add("policy", policy_).add("mark", mark_);
        return (state_.empty() ? out : out.add("bounds", state_)).finish();
    }

    [[nodiscard]] const stream_id& stream() const { return stream_; }
    [[nodiscard]] const std::string& policy() const { return policy_; }
    /// The policy's own text, such as an instant or a token.
    [[nodiscard]] const std::string& mark() const { return mark_; }

    /// Compares stream, policy and mark, so a store that keeps only those three still finds its own.
    friend bool operator==(const checkpoint& a, const checkpoint& b) {
        return a.stream_ == b.stream_ && a.policy_ == b.policy_ && a.mark_ == b.mark_;
    }

private:
    friend detail::access;

    static constexpr unsigned format = 2;

    stream_id stream_;
    std::string policy_;
    std::string mark_;
    std::string state_; // The `bound_spelling` that passed the test of the filter; empty before that.
};

namespace detail {

/// Unnamed sources would share their rows and their checkpoint.
inline void require_name(const stream_id& stream) {
    if (stream == stream_id{})
        fail(error_kind::bad_setting,
             {"a source that is stored needs a name: give `source` a `stream` in its settings"});
}

inline void require_stream(const checkpoint& saved, const stream_id& stream) {
    if (saved.stream() != stream) {
        fail(error_kind::bad_checkpoint,
             {"the checkpoint belongs to the stream \"", saved.stream().to_string(), "\", not to \"",
              stream.to_string(), "\""});
    }
}

} // namespace detail
} // namespace pagewalk
