#pragma once

#include <pagewalk/core/detail/access.hpp>
#include <pagewalk/core/detail/macros.hpp>

#include <concepts>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace pagewalk {

namespace detail {

template <class T>
concept plain_text = std::convertible_to<const T&, std::string_view>;

struct secret_file {
    std::string path;
    std::string last{}; ///< What it held when it could last be read.
    std::mutex mutex{};
};

/// Without a byte order mark, and the white space round it. Throws `error_kind::bad_setting`.
PAGEWALK_DECL std::string read_secret_file(const std::string& path);

} // namespace detail

/// A token, key or password: its text, or a file that holds it.
class secret {
public:
    secret() = default;
    template <detail::plain_text Text>
    secret(const Text& text) : text_(std::string_view(text)) {}

    /// Reads the file now, and again for each use, so that it may be replaced while a program runs. Whenever
    /// it is missing or empty later, its last text stands.
    PAGEWALK_DECL static secret file(std::string path);

    [[nodiscard]] PAGEWALK_DECL std::string text() const;

private:
    friend detail::access;

    std::string text_;
    std::shared_ptr<detail::secret_file> state_;
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/secret.ipp>
#endif
