// Defines what http/secret.hpp declares.

#include <pagewalk/core/detail/files.hpp>
#include <pagewalk/core/detail/native_path.hpp>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <utility>

namespace pagewalk {

std::string detail::read_secret_file(const std::string& path) {
    constexpr std::size_t longest = 65'536;
    std::optional<std::string> text;
    try {
        text = read_file(path, longest);
    } catch (const error& problem) {
        fail(error_kind::bad_setting, {"cannot read the file of a secret: ", problem.what()});
    }
    if (!text)
        fail(error_kind::bad_setting, {"cannot read the file ", path});
    if (text->size() > longest)
        fail(error_kind::bad_setting, {"the secret's file ", path, " is longer than ", longest, " bytes"});
    if (text->find('\0') != std::string::npos)
        fail(error_kind::bad_setting,
             {"the secret's file ", path, " holds NUL: it may have been saved as UTF-16"});
    return std::string(trimmed(std::string_view(*text).substr(text->starts_with("\xEF\xBB\xBF") ? 3 : 0)));
}

secret secret::file(std::string path) {
    secret made = detail::read_secret_file(path);
    // A pipe can be read only once.
    if (std::error_code unused; std::filesystem::is_regular_file(detail::native_path(path), unused)) {
        made.state_ = std::make_shared<detail::secret_file>();
        made.state_->path = std::move(path);
        made.state_->last = made.text_;
    }
    return made;
}

std::string secret::text() const {
    if (!state_)
        return text_;
    const std::scoped_lock lock(state_->mutex);
    try {
        if (std::string now = detail::read_secret_file(state_->path); !now.empty())
            state_->last = std::move(now);
    } catch (const error&) { // NOLINT(bugprone-empty-catch): it is being replaced
    }
    return state_->last;
}

} // namespace pagewalk
