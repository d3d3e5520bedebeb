#pragma once

#include <pagewalk/cursor/detail/token_walk.hpp>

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

class token_cursor {
public:
    token_cursor(bool durable, token_settings settings)
        : settings_(std::move(settings)),
          walk_({ending_of(durable, settings_), settings_.size, settings_.param.name(),
                 settings_.size_param.name(), settings_.size_param && settings_.later_path.empty(), durable}),
          durable_(durable) {}

    void start(position& at) {
        if (settings_.scroll && (durable_ || at.token))
            fail(error_kind::bad_setting, {"a scroll cannot be resumed, since the server has moved it on"});
        walk_.start(at);
    }

    step advance(position& at, const page_info& page) {
        if (!durable_)
            return walk_.advance(at, page);
        page_info trusted = page; // Its token is saved, so it must stay the server's own.
        trusted.notes.trust.tokens = true;
        return walk_.advance(at, trusted);
    }

    std::optional<step> recover(position& at, const error_details& fault) { return walk_.recover(at, fault); }
    PAGEWALK_DECL void write(const position& at, request& into) const;
    PAGEWALK_DECL void read(const reply& answer, page_facts& facts) const;

protected:
    friend access;

    token_settings settings_;
    token_walk walk_;

private:
    using ending = token_chain::ending;

    static ending ending_of(bool durable, const token_settings& settings) {
        if (settings.scroll || settings.until_empty)
            return settings.scroll ? ending::scroll : ending::empty_page;
        return durable ? ending::same_token : ending::no_token;
    }

    bool durable_;
};

template <bool Durable>
class by_any_token : public token_cursor {
public:
    static constexpr bool durable = Durable;

    explicit by_any_token(token_settings settings = {}) : token_cursor(Durable, std::move(settings)) {}

private:
    friend shipped_cursor<by_any_token>;
};

template <>
struct shipped_cursor<by_any_token<false>> {
    static bool plan_after(by_any_token<false>& it, position& last, lead ahead) {
        return it.walk_.plan_after(last, ahead);
    }
    static fate consider(by_any_token<false>& it, position& at, const position& planned) {
        return it.walk_.consider(at, planned);
    }
};

} // namespace detail

/// Follows a token: `by_token({.next = "/next_cursor", .param = "cursor"})`. One that holds a page number or
/// an offset is paged by that, with overlap.
using by_token = detail::by_any_token<false>;

/// The same, for a token that the server honours in later walks, as a change feed's.
using by_durable_token = detail::by_any_token<true>;

} // namespace pagewalk
