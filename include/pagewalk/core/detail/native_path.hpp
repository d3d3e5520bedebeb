#pragma once

#include <filesystem>
#include <string>

namespace pagewalk::detail {

/// `path` is UTF-8.
inline std::filesystem::path native_path(const std::string& path) {
    return std::u8string(path.begin(), path.end());
}

} // namespace pagewalk::detail
