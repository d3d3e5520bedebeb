#pragma once

// Reads back what a `param` wrote into a request.

#include <pagewalk/testing/detail/list_style.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

/// The member of a token for `param::members`.
inline constexpr std::string_view token_member = "continue";

/// What the placeholders of a spelling stood for.
struct sent_value {
    std::optional<std::string> text{};
    std::optional<std::uint64_t> size{};
    std::optional<std::uint64_t> last{};
};

/// What it cannot read throws `error_kind::bad_setting`, since the style is the client's own.
class request_reader {
public:
    /// Both must outlive it.
    request_reader(const list_style& style, const request& question) : style_(&style), question_(&question) {}

    [[nodiscard]] PAGEWALK_DECL sent_value read(const param& where) const;
    /// Nothing if it is still what the endpoint itself puts there, as for the first page.
    [[nodiscard]] PAGEWALK_DECL std::optional<std::string> token(const param& where) const;
    [[nodiscard]] PAGEWALK_DECL std::optional<std::uint64_t> number(const param& where) const;
    [[nodiscard]] PAGEWALK_DECL std::optional<version> bound(const param& where) const;

    /// The id, if the request is for `{path}/{id}`.
    [[nodiscard]] PAGEWALK_DECL std::optional<std::string> item() const;

    [[noreturn]] PAGEWALK_DECL static void refuse(const param& where, std::string_view text);

private:
    [[nodiscard]] PAGEWALK_DECL std::string held(const param& where) const;
    [[nodiscard]] PAGEWALK_DECL std::string path_part(std::string_view name) const;

    const list_style* style_;
    const request* question_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/testing/detail/request_reader.ipp>
#endif
