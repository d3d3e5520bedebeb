#pragma once

#include <pagewalk/core/detail/hash.hpp>
#include <pagewalk/json/detail/escapes.hpp>
#include <pagewalk/json/detail/scan.hpp>
#include <pagewalk/json/detail/token_index.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// Checks a document's tokens against JSON's grammar, which On-Demand does not do for what it skips:
/// unchecked, one stray bracket hides whole rows. The zero byte after the text fits no rule, so
/// nothing here tests for the end.
///
/// Each function takes the first token of a value and returns the one after it. `room` is how many
/// more levels may open.
class grammar {
public:
    grammar(std::string_view text, token_ptr first) : text_(text.data()), size_(text.size()), first_(first) {}

    [[nodiscard]] const char* at(token_ptr t) const { return text_ + *t; }
    [[nodiscard]] bool at_end(token_ptr t) const { return *t >= size_; }

    /// The text from one token up to another, without the white space before that one.
    [[nodiscard]] std::string_view span(token_ptr from, token_ptr to) const {
        const char* end = at(to);
        while (static_cast<unsigned char>(end[-1]) <= ' ') [[unlikely]]
            --end;
        return {at(from), static_cast<std::size_t>(end - at(from))};
    }

    [[nodiscard]] PAGEWALK_ALWAYS_INLINE token_ptr value(token_ptr t, std::size_t room) const {
        const char first = *at(t);
        if (first == '"') [[likely]]
            return t + 1;
        if (first == '{' || first == '[')
            return container(t, room);
        if (!is_scalar(at(t)))
            refuse(t, "a value");
        return t + 1;
    }

    /// `value`, for where it is too rare to be worth its code.
    [[nodiscard]] PAGEWALK_NOINLINE token_ptr skip(token_ptr t, std::size_t room) const {
        return value(t, room);
    }

    /// Calls `member(name, room)` with the token of each name; its value is two further.
    template <class Visitor>
    PAGEWALK_ALWAYS_INLINE token_ptr object(token_ptr t, std::size_t room, Visitor member) const {
        if (room == 0)
            too_deep(t);
        if (*at(++t) == '}') [[unlikely]]
            return t + 1;
        for (;; ++t) {
            if (*at(t) != '"')
                refuse(t, "a member's name");
            if (*at(t + 1) != ':')
                refuse(t + 1, "':'");
            t = member(t, room - 1);
            if (*at(t) != ',')
                break;
        }
        if (*at(t) != '}')
            refuse(t, "',' or '}'");
        return t + 1;
    }

    /// Calls `element(first token, room)` for each element.
    template <class Visitor>
    PAGEWALK_ALWAYS_INLINE token_ptr array(token_ptr t, std::size_t room, Visitor element) const {
        if (room == 0)
            too_deep(t);
        if (*at(++t) == ']')
            return t + 1;
        for (;; ++t) {
            t = element(t, room - 1);
            if (*at(t) != ',')
                break;
        }
        if (*at(t) != ']')
            refuse(t, "',' or ']'");
        return t + 1;
    }

    /// Checks every escape in the text, and returns whether there is one. Strings need no other check,
    /// and a backslash outside a string fails as a value.
    bool check_escapes() {
        const std::string_view text(text_, size_);
        const std::size_t any = text.find('\\');
        if (const std::size_t bad = find_bad_escape(text, any); bad != std::string_view::npos) {
            token_ptr t = first_;
            while (t[1] <= bad)
                ++t;
            fail_at(error_kind::bad_reply, path_to(t),
                    {"the body is not valid JSON: a bad escape (byte ", bad, ")"});
        }
        has_escapes_ = any != std::string_view::npos;
        return has_escapes_;
    }
    [[nodiscard]] bool has_escapes() const { return has_escapes_; }

    [[noreturn]] PAGEWALK_COLD void refuse(token_ptr t, const char* expected) const {
        if (at_end(t))
            fail_at(error_kind::bad_reply, path_to(t), {"the body is cut: it ends after ", size_, " bytes"});
        fail_at(error_kind::bad_reply, path_to(t),
                {"the body is not valid JSON: expected ", expected, " (byte ", *t, ")"});
    }

    /// The JSON Pointer of the place where `target` stands.
    [[nodiscard]] PAGEWALK_COLD std::string path_to(token_ptr target) const {
        struct level {
            token_ptr name; // Null in an array, and before an object's first name.
            std::size_t index;
            bool is_array;
        };
        std::vector<level> open;
        for (token_ptr t = first_; t != target; ++t) {
            const char c = *at(t);
            if (c == '{' || c == '[')
                open.push_back({nullptr, 0, c == '['});
            else if (open.empty())
                continue;
            else if (c == '}' || c == ']')
                open.pop_back();
            else if (c == ',')
                open.back() = {nullptr, open.back().index + 1, open.back().is_array};
            else if (c == ':' && t != first_ && *at(t - 1) == '"')
                open.back().name = t - 1;
        }
        std::string path;
        for (const level& each : open) {
            if (each.is_array)
                path += cat({"/", each.index});
            else if (each.name != nullptr)
                append_pointer_name(path += '/', decoded_name(span(each.name, each.name + 1)));
        }
        return excerpt(path, 200);
    }

private:
    PAGEWALK_ALWAYS_INLINE static bool ends_scalar(char c) {
        static constexpr auto ends = [] {
            std::array<bool, 256> table{};
            for (const char each : std::string_view(",}] \t\r\n"))
                table[static_cast<unsigned char>(each)] = true;
            return table;
        }();
        return ends[static_cast<unsigned char>(c)];
    }

    /// How many of the eight bytes at `p` are digits, up to the first that is not.
    PAGEWALK_ALWAYS_INLINE static unsigned leading_digits(const char* p) {
        const std::uint64_t word = load_word(p) ^ 0x3030303030303030;
        return static_cast<unsigned>(
                   std::countr_zero((word | (word + 0x7676767676767676)) & 0x8080808080808080)) /
               8;
    }

    /// Moves past the digits at `p`, and returns whether there were any. It takes eight bytes at a time,
    /// since a loop over a number's digits ends where no branch predictor expects.
    PAGEWALK_ALWAYS_INLINE static bool skip_digits(const char*& p) {
        const char* const begin = p;
        for (unsigned digits = 8; digits == 8; p += digits)
            digits = leading_digits(p);
        return p != begin;
    }

    /// The end of the number at `p`, or null. Any size is valid: it is checked, not converted.
    PAGEWALK_NOINLINE static const char* number_end(const char* p) {
        p += *p == '-' ? 1 : 0;
        const char* const first = p;
        if (!skip_digits(p) || (p - first) * static_cast<int>(*first == '0') > 1)
            return nullptr;
        if (*p == '.') {
            if (!skip_digits(++p))
                return nullptr;
        }
        if ((*p | ' ') == 'e') {
            p += p[1] == '+' || p[1] == '-' ? 2 : 1;
            if (!skip_digits(p))
                return nullptr;
        }
        return p;
    }

    /// The same, and quicker for the commonest numbers: up to eight digits, and as many after a point.
    PAGEWALK_ALWAYS_INLINE static const char* usual_number_end(const char* p) {
        const unsigned whole = leading_digits(p);
        if (whole - 1 < (*p == '0' ? 1U : 8U)) [[likely]] {
            const char* const end = p + whole;
            if (ends_scalar(*end)) [[likely]]
                return end;
            const unsigned fraction = leading_digits(end + 1);
            if (*end == '.' && fraction > 0 && ends_scalar(end[fraction + 1]))
                return end + fraction + 1;
        }
        return number_end(p);
    }

    /// The end of the `true`, `false` or `null` at `p`, or null. It takes no branch between them, since they
    /// alternate at random.
    PAGEWALK_ALWAYS_INLINE static const char* word_end(const char* p) {
        struct word {
            std::array<char, 8> text;
            std::uint64_t mask;
            std::size_t size;
        };
        static constexpr std::array<word, 4> words{{{{"false"}, 0xFFFFFFFFFF, 5},
                                                    {{"null"}, 0xFFFFFFFF, 4},
                                                    {{"true"}, 0xFFFFFFFF, 4},
                                                    {{"true"}, 0xFFFFFFFF, 4}}};
        const word& meant = words[(static_cast<unsigned char>(*p) >> 3U) & 3U]; // These bits tell them apart.
        return (load_word(p) & meant.mask) == load_word(meant.text.data()) ? p + meant.size : nullptr;
    }

    [[nodiscard]] PAGEWALK_ALWAYS_INLINE bool is_scalar(const char* p) const {
        const char* const end = *p <= '9' ? usual_number_end(p) : word_end(p);
        return end != nullptr && (ends_scalar(*end) || end == text_ + size_);
    }

    [[nodiscard]] PAGEWALK_NOINLINE token_ptr container(token_ptr t, std::size_t room) const {
        if (*at(t) == '{')
            return object(t, room,
                          [this](token_ptr name, std::size_t left) { return value(name + 2, left); });
        return array(t, room, [this](token_ptr element, std::size_t left) { return value(element, left); });
    }

    [[noreturn]] PAGEWALK_COLD void too_deep(token_ptr t) const {
        fail_at(error_kind::limit, path_to(t), {"the body is nested deeper than `limits.depth`"});
    }

    const char* text_;
    std::size_t size_;
    token_ptr first_;
    bool has_escapes_ = true; // Until it is known.
};

} // namespace pagewalk::detail
