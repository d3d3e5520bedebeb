#pragma once

#include <pagewalk/core/detail/access.hpp>
#include <pagewalk/core/detail/record.hpp>

#include <compare>
#include <cstdint>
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

namespace detail {

/// What a checkpoint holds beside its mark. Each is empty if there is nothing to say.
struct checkpoint_notes {
    std::string bounds{};  ///< The `bound_spelling` that passed the test of the filter.
    std::string doubted{}; ///< As in `standing`, like the next.
    std::uint64_t shortfall = 0;
    std::string access{}; ///< The `access_sample`.
};

} // namespace detail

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
        read.state_ = {in.find("bounds").value_or(""), in.find("doubted").value_or(""),
                       in.number(in.find("shortfall").value_or("0")), in.find("access").value_or("")};
        return read;
    }

    /// One line of ASCII. Store this: beside the mark it holds the walk's doubts, and what it has learned.
    [[nodiscard]] std::string to_string() const {
        const bool is_latest =
            mark_.empty() || !state_.doubted.empty() || state_.shortfall != 0 || !state_.access.empty();
        const unsigned older = state_.bounds.empty() ? 1 : 2;
        detail::record_writer out("checkpoint", is_latest ? format : older);
        out.add("api", stream_.api).add("scope", stream_.scope).add("resource", stream_.resource);
        out.add("filter", stream_.filter).add("policy", policy_).add("mark", mark_);
        if (!state_.bounds.empty())
            out.add("bounds", state_.bounds);
        if (!state_.doubted.empty())
            out.add("doubted", state_.doubted);
        if (state_.shortfall != 0)
            out.add("shortfall", state_.shortfall);
        if (!state_.access.empty())
            out.add("access", state_.access);
        return out.finish();
    }

    [[nodiscard]] const stream_id& stream() const { return stream_; }
    [[nodiscard]] const std::string& policy() const { return policy_; }
    /// The policy's own text, such as an instant or a token. Empty while the first load is in doubt.
    [[nodiscard]] const std::string& mark() const { return mark_; }

    /// Compares stream, policy and mark, so a store that keeps only those three still finds its own.
    friend bool operator==(const checkpoint& a, const checkpoint& b) {
        return a.stream_ == b.stream_ && a.policy_ == b.policy_ && a.mark_ == b.mark_;
    }

private:
    friend detail::access;

    static constexpr unsigned format = 3;

    stream_id stream_;
    std::string policy_;
    std::string mark_;
    detail::checkpoint_notes state_;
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
