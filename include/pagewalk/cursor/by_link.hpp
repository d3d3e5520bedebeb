#pragma once

#include <pagewalk/cursor/detail/token_walk.hpp>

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

/// Follows the URLs that the server gives: `by_link()`, or `by_link({.next = "/next"})`. Those that hold a
/// page number or an offset are paged by that, with overlap.
class by_link {
public:
    explicit by_link(link_settings settings = {})
        : settings_(std::move(settings)),
          walk_({detail::token_chain::ending::no_token, settings_.size, "", settings_.size_param.name(),
                 settings_.size_param && !settings_.size_param.in_query()}) {}

    void start(position& at) { walk_.start(at); }
    step advance(position& at, const page_info& page) { return walk_.advance(at, page); }
    std::optional<step> recover(position& at, const error_details& fault) { return walk_.recover(at, fault); }
    PAGEWALK_DECL void write(const position& at, request& into) const;
    PAGEWALK_DECL void read(const reply& answer, page_facts& facts) const;

private:
    friend detail::access;
    friend detail::shipped_cursor<by_link>;

    link_settings settings_;
    detail::token_walk walk_;
};

template <>
struct detail::shipped_cursor<by_link> {
    static bool plan_after(by_link& it, position& last, lead ahead) {
        return it.walk_.plan_after(last, ahead);
    }
    static fate consider(by_link& it, position& at, const position& planned) {
        return it.walk_.consider(at, planned);
    }
};

} // namespace pagewalk
