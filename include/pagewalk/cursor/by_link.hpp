#pragma once

#include <pagewalk/cursor/detail/token_chain.hpp>
#include <pagewalk/http/detail/link.hpp>
#include <pagewalk/http/reply.hpp>

#include <cstdint>
#include <optional>
#include <utility>

namespace pagewalk {

struct link_settings {
    /// Where the reply gives the next URL, as a string or an object with `href`. By default it is the
    /// `Link` header's `rel="next"`.
    field next{};
    pagewalk::param size_param{}; ///< Carries the size in the first request.
    std::uint64_t size = 100;
};

/// Follows the URLs that the server gives, unchanged: `by_link()`, or `by_link({.next = "/next"})`.
class by_link {
public:
    explicit by_link(link_settings settings = {})
        : settings_(std::move(settings)),
          chain_(detail::token_chain::ending::no_token, settings_.size,
                 static_cast<bool>(settings_.size_param)) {}

    void start(position& at) { chain_.start(at); }
    step advance(position& at, const page_info& page) { return chain_.advance(at, page); }

    void write(const position& at, request& into) const {
        // A sync token may be a URL too.
        if (!at.mark || !settings_.size_param.in_query())
            settings_.size_param.write(into, at.size);
        if (at.token)
            into.url = *at.token;
    }

    void read(const reply& answer, page_facts& facts) const {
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
        detail::note_stated_end(answer, settings_.next ? settings_.next : field::header("Link"), facts);
    }

    std::optional<step> recover(position& at, const error_details& fault) {
        return at.token ? std::nullopt : chain_.recover(at, fault, settings_.size_param.name());
    }

private:
    link_settings settings_;
    detail::token_chain chain_;
};

} // namespace pagewalk
