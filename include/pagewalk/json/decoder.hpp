#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace pagewalk {

/// What requests and replies need to know of the format that a `body_decoder` reads.
struct body_format {
    std::string accept{}; ///< The `Accept` header, unless the endpoint or API has one. JSON by default.
    /// The body is records with nothing round them, like CSV. So it may be empty, and cannot show a cut.
    bool open_ended = false;
};

/// Turns a body of another format, such as XML or CSV, into the JSON that the rest of an `endpoint`
/// describes. It is made of a function `std::string(std::string_view body, std::string_view content_type)`,
/// which may take `limits.body_bytes` as a third argument, to stop before its result outgrows that.
///
/// It is given every body that is not empty, and may be called from several threads. It must throw on a body
/// that is cut or broken, or rows would be lost: the page is then asked for again. If it throws on an error
/// reply, that is reported as the server sent it.
class body_decoder {
    using bounded = std::function<std::string(std::string_view, std::string_view, std::size_t)>;
    using plain = std::function<std::string(std::string_view, std::string_view)>;

public:
    body_decoder() = default;

    template <class Decode>
        requires(!std::same_as<Decode, body_decoder> &&
                 (std::is_constructible_v<plain, Decode> || std::is_constructible_v<bounded, Decode>))
    body_decoder(Decode decode, body_format format = body_format()) : format_(std::move(format)) {
        if constexpr (!std::is_constructible_v<plain, Decode>) {
            decode_ = std::move(decode);
        } else if (plain given(std::move(decode)); given) {
            decode_ = [given = std::move(given)](std::string_view body, std::string_view content_type,
                                                 std::size_t) { return given(body, content_type); };
        }
    }

    explicit operator bool() const { return static_cast<bool>(decode_); }
    [[nodiscard]] const body_format& format() const { return format_; }

    std::string operator()(std::string_view body, std::string_view content_type,
                           std::size_t most_bytes = SIZE_MAX) const {
        return decode_(body, content_type, most_bytes);
    }

private:
    bounded decode_;
    body_format format_;
};

} // namespace pagewalk
