#pragma once

#include <pagewalk/cursor/detail/token_chain.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace pagewalk {

struct last_key_settings {
    pagewalk::param param{}; ///< Carries the value. In a body it keeps its JSON type, so it may be an array.
    /// Where each row holds it. The list must be sorted by it, and no two rows may share it.
    std::string last = "/id";
    pagewalk::param size_param{};
    std::uint64_t size = 100;
    bool inclusive = false; ///< The server begins with the row that has this value, as etcd does.
};

/// Asks for the rows after the last one read, until a page is empty: `by_last_key({.param = "after"})`.
/// Over a function source, `position::token` is the last row's key.
class by_last_key {
public:
    explicit by_last_key(last_key_settings settings = {})
        : settings_(std::move(settings)),
          chain_(detail::token_chain::ending::empty_page, settings_.size,
                 static_cast<bool>(settings_.size_param), true) {}

    void start(position& at) { chain_.start(at); }

    step advance(position& at, const page_info& page) {
        page_info keyed = page;
        if (!page.next && !page.rows.empty()) {
            if (page.rows.back().key.empty())
                detail::fail(error_kind::bad_setting, {"by_last_key needs rows with a key; see row_traits"});
            keyed.next = page.rows.back().key;
        }
        if (settings_.inclusive && at.size == 1)
            detail::fail(error_kind::bad_setting, {"an inclusive by_last_key needs a `size` of at least 2"});
        // A page of only the row that it began with is this server's empty page.
        if (settings_.inclusive && page.rows.size() == 1 && keyed.next == at.token) {
            keyed.rows = {};
            keyed.next.reset();
        }
        return chain_.advance(at, keyed);
    }

    PAGEWALK_DECL void write(const position& at, request& into) const;
    PAGEWALK_DECL void read(const reply& answer, page_facts& facts) const;

    std::optional<step> recover(position& at, const error_details& fault) {
        return chain_.recover(at, fault, settings_.size_param.name());
    }

private:
    friend detail::access;
    friend detail::shipped_cursor<by_last_key>;

    last_key_settings settings_;
    detail::token_chain chain_;
};

template <>
struct detail::shipped_cursor<by_last_key> {
    static bool rereads(const by_last_key& it) { return it.settings_.inclusive; }
};

} // namespace pagewalk
