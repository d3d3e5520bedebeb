#pragma once

#include <pagewalk/core/detail/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pagewalk::detail {

/// Tells whether a gzip stream came to its end, which libcurl does not. The last four bytes of a whole one
/// are the size of its content (RFC 1952).
class gzip_end {
public:
    /// Takes the body as it is on the wire, where it may still be in HTTP/1.1's chunks.
    void take(std::string_view bytes, bool chunked) {
        while (!bytes.empty() && state_ != state::ended) {
            if (chunked && state_ != state::data) {
                take_framing(bytes.front());
                bytes.remove_prefix(1);
                continue;
            }
            const std::string_view data = bytes.substr(0, chunked ? left_ : bytes.size());
            for (const char c : data.substr(data.size() - std::min<std::size_t>(data.size(), 4)))
                last_four_ = (last_four_ >> 8U) | (std::uint32_t{static_cast<unsigned char>(c)} << 24U);
            count_ += data.size();
            bytes.remove_prefix(data.size());
            left_ -= chunked ? data.size() : 0;
            if (chunked && left_ == 0)
                state_ = state::after_data;
        }
    }

    /// Whether it was given the stream at all.
    [[nodiscard]] bool saw_any() const { return count_ > 0; }

    [[nodiscard]] bool is_whole(std::size_t content_size) const {
        constexpr std::size_t shortest = 20;
        return count_ >= shortest && last_four_ == static_cast<std::uint32_t>(content_size);
    }

private:
    enum class state : std::uint8_t { size, after_size, data, after_data, ended };

    void take_framing(char c) {
        if (state_ == state::size && hex_value(c) >= 0)
            left_ = (left_ * 16) + static_cast<std::size_t>(hex_value(c));
        else if (state_ == state::after_data)
            state_ = c == '\n' ? state::size : state::after_data;
        else if (c != '\n')
            state_ = state::after_size;
        else
            state_ = left_ > 0 ? state::data : state::ended;
    }

    state state_ = state::size;
    std::size_t left_ = 0; // Of the chunk.
    std::size_t count_ = 0;
    std::uint32_t last_four_ = 0;
};

} // namespace pagewalk::detail
