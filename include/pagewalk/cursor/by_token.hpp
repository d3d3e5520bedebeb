#pragma once

#include <pagewalk/cursor/detail/token_chain.hpp>
#include <pagewalk/http/reply.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace pagewalk {

struct token_settings {
    field next{};                 ///< Where the reply gives the next token. Missing, null or `""` is the end.
    pagewalk::param param{};      ///< Carries it back.
    pagewalk::param size_param{}; ///< Carries the size.
    std::uint64_t size = 100;     ///< A size that the server refuses is lowered.
    std::optional<std::string> first{}; ///< The token of the first request, which may be empty.
    std::string replaces{};             ///< A query parameter to leave out whenever a token is sent.
    bool until_empty = false;           ///< There is always a token, and an empty page is the end.
    /// Where a token is sent instead, relative to the first request: `list_folder/continue`. That request has
    /// neither the endpoint's query and body nor the size.
    std::string later_path{};
    /// One token serves every page, and each request moves it on. A lost reply would be a lost page, so such
    /// a request is never repeated, and a walk cannot be resumed.
    bool scroll = false;
};

namespace detail {

template <bool Durable>
class token_cursor {
public:
    static constexpr bool durable = Durable;

    explicit token_cursor(token_settings settings = {})
        : settings_(std::move(settings)),
          chain_(ending_of(settings_), settings_.size, static_cast<bool>(settings_.size_param)) {}

    void start(position& at) {
        if (settings_.scroll && (Durable || at.token))
            fail(error_kind::bad_setting, {"a scroll cannot be resumed, since the server has moved it on"});
        chain_.start(at);
    }

    step advance(position& at, const page_info& page) { return chain_.advance(at, page); }

    void write(const position& at, request& into) const {
        if (!settings_.next || !settings_.param)
            fail(error_kind::bad_setting, {"a token cursor over HTTP needs both `next` and `param`"});
        if (at.token && !settings_.later_path.empty()) {
            into.url = resolve_url(into.url, settings_.later_path);
            into.body.clear();
        } else {
            settings_.size_param.write(into, at.size);
        }
        if (at.token) {
            into.replayable = !settings_.scroll;
            into.url = with_query(into.url, settings_.replaces, std::nullopt);
            settings_.param.write_verbatim(into, *at.token);
        } else if (settings_.first) {
            settings_.param.write(into, *settings_.first);
        }
    }

    void read(const reply& answer, page_facts& facts) const {
        auto value = answer.json(settings_.next);
        if (value != "false") // One more way to say that there is none.
            facts.next = token_for(settings_.param, std::move(value));
        note_stated_end(answer, settings_.next, facts);
    }

    std::optional<step> recover(position& at, const error_details& fault) {
        return chain_.recover(at, fault, settings_.size_param.name());
    }

private:
    using ending = token_chain::ending;

    static ending ending_of(const token_settings& settings) {
        if (settings.scroll || settings.until_empty)
            return settings.scroll ? ending::scroll : ending::empty_page;
        return Durable ? ending::same_token : ending::no_token;
    }

    token_settings settings_;
    token_chain chain_;
};

} // namespace detail

/// Follows an opaque token: `by_token({.next = "/next_cursor", .param = "cursor"})`.
using by_token = detail::token_cursor<false>;

/// The same, for a token that the server honours in later walks, as a change feed's.
using by_durable_token = detail::token_cursor<true>;

} // namespace pagewalk
