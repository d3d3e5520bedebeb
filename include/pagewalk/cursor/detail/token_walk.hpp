#pragma once

// Follows tokens or links until they show that they hold a page number or an offset. From then on it pages by
// that position, as `by_page` and `by_offset` do, and writes each token itself.

#include <pagewalk/cursor/detail/token_chain.hpp>
#include <pagewalk/cursor/detail/token_form.hpp>
#include <pagewalk/cursor/detail/window_walk.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace pagewalk::detail {

class token_walk {
public:
    struct settings {
        token_chain::ending ending;
        std::uint64_t size;
        std::string token_name; ///< Of the parameters, if there are any.
        std::string size_name;
        bool size_follows; ///< The size is sent beside a token too.
        bool durable = false;
    };

    explicit token_walk(settings given)
        : settings_(std::move(given)),
          chain_(settings_.ending, settings_.size, !settings_.size_name.empty(), settings_.durable),
          windows_(false, {settings_.size, std::nullopt, 50}) {}

    PAGEWALK_DECL void start(position& at);
    PAGEWALK_DECL step advance(position& at, const page_info& page);
    PAGEWALK_DECL std::optional<step> recover(position& at, const error_details& fault);
    PAGEWALK_DECL bool plan_after(position& last, lead ahead);
    PAGEWALK_DECL fate consider(position& at, const position& planned);

private:
    static bool goes_on(const page_info& page) {
        return page.next && !page.next->empty() && says_more(page) != false;
    }

    [[nodiscard]] PAGEWALK_DECL std::optional<token_form> find_form(const position& at,
                                                                    const page_info& page) const;
    PAGEWALK_DECL void adopt(position& at, token_form form);
    PAGEWALK_DECL step follow(position& at, const page_info& page, bool watches);
    PAGEWALK_DECL step page_on(position& at, page_info page);
    PAGEWALK_DECL step start_over(position& at, std::string_view form);
    PAGEWALK_DECL void write_token(position& at) const;

    settings settings_;
    token_chain chain_;
    window_walk<> windows_;
    std::optional<token_form> form_;
    bool sized_ = false;                // The form lets the walk choose the size.
    bool saw_empty_page_ = false;       // Only its token tells how long such a page is.
    std::optional<std::string> issued_; // The server's latest token.
    repeat_guard repeats_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/token_walk.ipp>
#endif
