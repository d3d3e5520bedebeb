#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/detail/base/hash.hpp>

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

    PAGEWALK_NOINLINE record_writer& add(std::string_view name, const piece& value) {
        text_ += cat({" ", name, "=", percent_encoded(cat({value}), ":/,;")});
        return *this;
    }

    [[nodiscard]] std::string finish() const { return cat({text_, " sum=", to_hex(hash_bytes(text_))}); }

private:
    std::string text_;
};

/// Borrows the text that it is given.
class record_reader {
public:
    record_reader(std::string_view text, std::string_view what, unsigned newest_format, std::size_t longest)
        : what_(what) {
        if (text.size() > longest)
            fail(error_kind::limit, {"the ", what, " is longer than ", longest, " bytes (`longest`)"});
        text = trimmed(text);
        fields_ = text;
        std::string_view head = take_until(fields_, ' ');
        const bool named = take_until(head, '/') == cat({"pagewalk-", what});
        const auto format = to_integer<unsigned>(head);
        if (!named || !format || *format == 0)
            damaged(cat({"it does not begin with \"pagewalk-", what, "/\" and a format number"}));
        if (*format > newest_format) {
            fail(error_kind::bad_checkpoint,
                 {"the ", what, " has format ", *format, ", and this pagewalk reads up to ", newest_format,
                  "; upgrade it"});
        }
        const std::size_t sum = text.rfind(" sum=");
        if (sum == std::string_view::npos || text.substr(sum + 5) != to_hex(hash_bytes(text.substr(0, sum))))
            damaged("its checksum does not match");
    }

    [[nodiscard]] PAGEWALK_NOINLINE std::optional<std::string> find(std::string_view name) const {
        for (std::string_view rest = fields_; !rest.empty();) {
            std::string_view field = take_until(rest, ' ');
            if (take_until(field, '=') == name)
                return percent_decoded(field);
        }
        return std::nullopt;
    }

    [[nodiscard]] PAGEWALK_NOINLINE std::string get(std::string_view name) const {
        auto value = find(name);
        if (!value)
            damaged(cat({"it has no ", name}));
        return std::move(*value);
    }

    [[nodiscard]] std::uint64_t number(std::string_view text, int base = 10) const {
        const auto value = to_integer<std::uint64_t>(text, base);
        if (!value)
            damaged("a number in it is unreadable");
        return *value;
    }

private:
    [[noreturn]] void damaged(std::string_view why) const {
        fail(error_kind::bad_checkpoint, {"the ", what_, " is damaged: ", why});
    }

    std::string_view what_;
    std::string_view fields_;
};

/// The default bound on the text of a checkpoint or position: room for the longest default token, escaped.
inline constexpr std::size_t longest_record = std::size_t{1} << 20U;

} // namespace pagewalk::detail
