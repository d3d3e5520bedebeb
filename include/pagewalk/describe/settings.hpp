#pragma once

#include <pagewalk/core/print.hpp>
#include <pagewalk/http/settings.hpp>
#include <pagewalk/json/decoder.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pagewalk {

inline constexpr std::size_t longest_description{std::size_t{4} << 20U}; ///< In bytes.

/// What a description cannot hold itself.
struct description_settings {
    std::string folder{}; ///< Where a secret's relative `file` is looked for. The working folder by default.
    /// Gives a variable that the description names. The process's environment by default.
    std::function<std::optional<std::string>(const std::string&)> environment{};
    /// `pagewalk::xml`, from <pagewalk/formats/xml.hpp>, if a list may have that decoder.
    std::function<body_decoder(std::vector<std::string>)> xml{};
    /// Is given the API's settings once they are read, to add what only code can, such as a shared budget.
    std::function<void(api_settings&)> amend{};
    std::map<std::string, std::string> variables{}; ///< These replace the values of its `variables`.
    /// `pagewalk::unpack`, from <pagewalk/formats/unpack.hpp>, if a list may be `packed`.
    std::function<body_decoder(const body_decoder&)> unpack{};
};

enum class sql_dialect : std::uint8_t { sqlite, postgres };

template <>
inline constexpr std::string_view detail::enumerators<sql_dialect> = "sqlite postgres";

} // namespace pagewalk
