#pragma once

#include <pagewalk/core/error.hpp>

#include <cerrno>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

// What durable files need, and the standard library lacks. Paths are UTF-8. Failures are `error_kind::store`.
namespace pagewalk::detail {

using lease = std::shared_ptr<const void>;

/// Reports the failure that `errno` holds.
[[noreturn]] PAGEWALK_COLD inline void fail_file(const char* action, const std::string& path) {
    const int cause = errno;
    fail(error_kind::store, {"cannot ", action, " ", path, ": ", std::generic_category().message(cause)});
}

/// Nothing if there is no such file. Stops a little past `most` bytes.
PAGEWALK_DECL std::optional<std::string> read_file(const std::string& path, std::size_t most);

/// After a crash or a power cut, the file holds either its old text or all of the new. A secret
/// is left for its owner alone to read.
PAGEWALK_DECL void replace_file(const std::string& path, std::string_view text, bool is_secret = false);

/// It is no error if there is no such file.
PAGEWALK_DECL void remove_file(const std::string& path);

/// A lock among processes and threads, or null if another holds it. It is released when the pointer's last
/// copy goes, or its process dies. The file is there only while it is held.
PAGEWALK_DECL lease try_lock_file(const std::string& path);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS && defined(_WIN32)
#include <pagewalk/core/detail/files_windows.ipp>
#elif PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/files_posix.ipp>
#endif
