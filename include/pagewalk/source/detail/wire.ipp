// What the shipped cursors and policies write into a request, and read from a reply. It stands apart from
// them, so that a source which is not over HTTP compiles none of it.

#include <pagewalk/cursor/by_keyset.hpp>
#include <pagewalk/cursor/by_last_key.hpp>
#include <pagewalk/cursor/by_link.hpp>
#include <pagewalk/cursor/by_position.hpp>
#include <pagewalk/cursor/by_token.hpp>
#include <pagewalk/http/detail/link.hpp>
#include <pagewalk/http/reply.hpp>
#include <pagewalk/watermark/server_mark.hpp>
#include <pagewalk/watermark/sync_token.hpp>

namespace pagewalk {

namespace detail {

void position_cursor::write(const position& at, request& into) const {
    param_access::write(settings_.param, into,
                        numbered_ ? at.page - (settings_.from_zero ? 1 : 0) : at.offset,
                        {numbered_ ? (at.page - 1) * at.size : at.offset, at.size});
    settings_.size_param.write(into, at.size);
}

void position_cursor::read(const reply& answer, page_facts& facts) const {
    facts.size = answer.count(settings_.size_echo);
    facts.fixed_size = !settings_.size_param && !param_access::carries_size(settings_.param);
}

void token_cursor::write(const position& at, request& into) const {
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
    } else if (settings_.param.in_path()) {
        settings_.param.write(into, "");
    }
}

/// A `next` that is there and empty states the end. One that is not there may only be misspelled.
void token_cursor::read(const reply& answer, page_facts& facts) const {
    auto value = answer.json(settings_.next);
    if (value != "false") // One more way to say that there is none.
        facts.next = token_for(settings_.param, std::move(value));
    facts.notes.end_stated = !facts.next && answer.has(settings_.next);
}

} // namespace detail

void by_link::write(const position& at, request& into) const {
    // A sync token may be a URL too.
    if (!at.mark || !settings_.size_param.in_query())
        settings_.size_param.write(into, at.size);
    if (at.token)
        into.url = *at.token;
}

void by_link::read(const reply& answer, page_facts& facts) const {
    std::optional<std::string> link;
    if (!settings_.next) {
        link = detail::find_link(answer.headers().find("Link").value_or(""), "next", answer.resolve(""));
    } else if (const auto value = answer.json(settings_.next); value && value->starts_with('{')) {
        const std::string_view href = detail::find_child(*value, "href");
        if (!href.starts_with('"') && href != "null")
            detail::fail_missing(settings_.next, "an href in its next link");
        link = href == "null" ? "" : detail::decoded_name(href);
    } else if (value != "false") {
        link = answer.text(settings_.next);
    }
    if (link && !link->empty())
        facts.next = answer.resolve(*link);
    facts.notes.end_stated =
        !facts.next && answer.has(settings_.next ? settings_.next : field::header("Link"));
}

void by_last_key::write(const position& at, request& into) const {
    if (!settings_.param)
        detail::fail(error_kind::bad_setting, {"by_last_key over HTTP needs a `param`"});
    settings_.size_param.write(into, at.size);
    if (at.token || settings_.param.in_path())
        settings_.param.write_verbatim(into, at.token.value_or(""));
}

void by_last_key::read(const reply& answer, page_facts& facts) const {
    const auto value = answer.last_row(settings_.last);
    facts.next = detail::token_for(settings_.param, value);
    if (value && !facts.next)
        detail::fail_at(error_kind::bad_reply, settings_.last,
                        {"the last row's value to go on from is empty"});
}

/// The token is the JSON of each value, escaped, and a comma.
void by_keyset<>::write(const position& at, request& into) const {
    settings_.size_param.write(into, at.size);
    std::string_view rest = at.token ? *at.token : std::string_view();
    for (auto part = settings_.parts.begin(); part != settings_.parts.end() && !rest.empty(); ++part) {
        const std::string json = detail::percent_decoded(detail::take_until(rest, ','));
        part->param.write_verbatim(into, part->param.in_body() ? json : detail::scalar_text(json));
    }
}

void by_keyset<>::read(const reply& answer, page_facts& facts) const {
    for (const keyset_part& part : settings_.parts) {
        if (const auto value = answer.last_row(part.last))
            facts.next = detail::cat({facts.next.value_or(""), detail::percent_encoded(*value), ","});
    }
}

void server_mark::write(const position& at, request& into) const {
    if (!saved_text_.empty() && at.since == mark_.since)
        settings_.param.write(into, saved_text_);
}

void server_mark::read(const reply& answer, page_facts& facts) const {
    facts.mark = answer.text(settings_.at);
}

void sync_token::write(const position& at, request& into) const {
    if (at.mark && settings_.param)
        settings_.param.write_verbatim(into, *at.mark);
    else if (at.mark)
        into.url = *at.mark;
}

void sync_token::read(const reply& answer, page_facts& facts) const {
    facts.mark = detail::token_for(settings_.param, answer.json(settings_.at));
    if (facts.mark && !settings_.param)
        facts.mark = answer.resolve(*facts.mark);
    facts.notes.end_stated = facts.notes.end_stated || (facts.mark && !facts.next);
}

} // namespace pagewalk
