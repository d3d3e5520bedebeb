#pragma once

// Requests and replies as text for `event_kind::trace`. Credentials are masked wherever they stand, and so
// is whatever is named like one, except for paging tokens: those are what a reader of a trace follows.

#include <pagewalk/http/detail/secrets.hpp>
#include <pagewalk/http/request.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace pagewalk::detail {

class tracer {
public:
    [[nodiscard]] PAGEWALK_COLD std::string show(const request& wire, const secrets& known) const {
        return cat({"> ", wire.method, " ", masked(known.hide(wire.url), false),
                    show("\n> ", wire.headers, wire.body, known)});
    }

    [[nodiscard]] PAGEWALK_COLD std::string show(const response& answer, duration took,
                                                 const secrets& known) {
        last_reply_ = answer.body;
        for (const name_value& line : answer.headers)
            last_reply_ += cat({"\"", line.value, "\""});
        return cat({"< ", answer.status, " after ", took.count() / 1000, " ms, ", answer.body.size(),
                    " bytes", show("\n< ", answer.headers, answer.body, known)});
    }

private:
    static constexpr std::size_t shown_at_each_end = 1000; // A token may stand before the rows or after them.

    [[nodiscard]] std::string show(std::string_view lead, const headers& lines, std::string_view body,
                                   const secrets& known) const {
        std::string out;
        for (const name_value& line : lines)
            out += cat(
                {lead, excerpt(line.name), ": ",
                 is_secret(line.name, line.value, false) ? "***" : masked(known.hide(line.value), false)});
        return body.empty() ? out : cat({out, lead, masked(known.hide(body), true)});
    }

    /// Masks first and cuts afterwards, so that no cut leaves half a secret.
    [[nodiscard]] std::string masked(std::string_view text, bool is_body) const {
        const std::string whole = masked_pairs(text, is_body);
        if (whole.size() <= 2 * shown_at_each_end)
            return excerpt(whole, whole.size());
        std::size_t tail = whole.size() - shown_at_each_end;
        while (tail < whole.size() && (static_cast<unsigned char>(whole[tail]) & 0xC0U) == 0x80U)
            ++tail;
        return excerpt(whole, shown_at_each_end) + excerpt(whole.substr(tail), shown_at_each_end);
    }

    /// Masks the values of `name=value` and of `"name": "value"`.
    [[nodiscard]] std::string masked_pairs(std::string_view text, bool is_body) const {
        const auto in_name = [](char c) { return is_alphanumeric(c) || c == '_' || c == '-'; };
        std::string out;
        while (!text.empty()) {
            const auto length =
                static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), in_name) - text.begin());
            const std::string_view name = text.substr(0, std::max<std::size_t>(length, 1));
            out += name;
            text.remove_prefix(name.size());
            const std::string_view value = length > 0 ? value_after_name(text) : std::string_view();
            if (!value.empty() && is_secret(name, value, is_body)) {
                const auto start = static_cast<std::size_t>(value.data() - text.data());
                out.append(text.substr(0, start)).append("***");
                text.remove_prefix(start + value.size());
            }
        }
        return out;
    }

    static std::string_view value_after_name(std::string_view rest) {
        if (rest.starts_with('='))
            return rest.substr(1, rest.find_first_of("&\"> ;") - 1);
        for (const char expected : {'"', ':', '"'}) {
            rest = rest.substr(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
            if (!rest.starts_with(expected))
                return {};
            rest.remove_prefix(1);
        }
        std::size_t end = 0;
        while (end < rest.size() && rest[end] != '"')
            end += rest[end] == '\\' ? 2U : 1U;
        return rest.substr(0, end);
    }

    [[nodiscard]] bool is_secret(std::string_view name, std::string_view value, bool is_body) const {
        if (!secrets::sounds_secret(name))
            return false;
        const std::string lower = lowered(name);
        // A bare `token` or `key` is a cursor if the server gave it, and in a body it is most often a row's.
        if (lower == "token" || lower == "key")
            return !is_body &&
                   last_reply_.find(cat({"\"", percent_decoded(value), "\""})) == std::string::npos;
        for (std::string_view words = "page paging pagination next prev cursor continuation sync delta skip "
                                      "start end last after before scroll resum idempotency";
             !words.empty();) {
            if (lower.find(take_until(words, ' ')) != std::string::npos)
                return !lower.ends_with("token") && !lower.ends_with("key");
        }
        return true;
    }

    std::string last_reply_;
};

} // namespace pagewalk::detail
