#pragma once

#include <pagewalk/core/detail/hash.hpp>
#include <pagewalk/core/error.hpp>

#include <optional>
#include <string>
#include <string_view>

// The text form of checkpoints and positions: one line of ASCII,
//     pagewalk-<what>/<format> name=value ... sum=<hash of all before it>
// with the values percent-encoded.
namespace pagewalk::detail {

class record_writer {
public:
    record_writer(std::string_view what, unsigned format) : text_(cat({"pagewalk-", what, "/", format})) {}

    PAGEWALK_DECL record_writer& add(std::string_view name, const piece& value);

    [[nodiscard]] PAGEWALK_DECL std::string finish() const;

private:
    std::string text_;
};

/// Borrows the text that it is given.
class record_reader {
public:
    PAGEWALK_DECL record_reader(std::string_view text, std::string_view what, unsigned newest_format,
                                std::size_t longest);

    [[nodiscard]] PAGEWALK_DECL std::optional<std::string> find(std::string_view name) const;

    [[nodiscard]] PAGEWALK_DECL std::string get(std::string_view name) const;

    [[nodiscard]] PAGEWALK_DECL std::uint64_t number(std::string_view text, int base = 10) const;

private:
    [[noreturn]] PAGEWALK_DECL void damaged(std::string_view why) const;

    std::string_view what_;
    std::string_view fields_;
};

/// The default bound on the text of a checkpoint or position: room for the longest default token, escaped.
inline constexpr std::size_t longest_record = std::size_t{1} << 20U;

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/record.ipp>
#endif
