#pragma once

#include <pagewalk/cursor/detail/plain_paging.hpp>
#include <pagewalk/cursor/detail/window_walk.hpp>

#include <cstdint>
#include <optional>
#include <utility>

namespace pagewalk {

struct position_settings {
    pagewalk::param param{};      ///< Carries the page number or offset: `page` or `offset` by default.
    pagewalk::param size_param{}; ///< Carries the size. Page numbers can overlap only with it.
    std::uint64_t size = 100;     ///< The most to ask for. A server's lower limit is learned.
    field size_echo{};            ///< Where the reply states the size that it used.
    bool from_zero = false;       ///< Page numbers count from 0.
    /// How many rows a page repeats of the one before, at least: 2% by default, and more once the list has
    /// slid further. 0 pages plainly, and leaves the walk unproven.
    std::optional<std::uint64_t> overlap{};
    unsigned patience = 50; ///< How many requests in a row may get no further.
};

namespace detail {

class position_cursor {
public:
    static constexpr bool rereads = true;

    PAGEWALK_DECL position_cursor(bool numbered, position_settings settings);

    PAGEWALK_DECL void start(position& at);
    PAGEWALK_DECL step advance(position& at, const page_info& page);
    PAGEWALK_DECL std::optional<step> recover(position& at, const error_details& fault);
    PAGEWALK_DECL void write(const position& at, request& into) const;
    PAGEWALK_DECL void read(const reply& answer, page_facts& facts) const;

protected:
    friend access;

    position_settings settings_;
    bool numbered_;
    bool is_plain_;
    window_walk<> windows_;
    plain_paging plain_;
};

template <bool Numbered>
class by_position : public position_cursor {
public:
    explicit by_position(position_settings settings = {}) : position_cursor(Numbered, std::move(settings)) {}

private:
    friend shipped_cursor<by_position>;
};

template <bool Numbered>
struct shipped_cursor<by_position<Numbered>> {
    static bool plan_after(by_position<Numbered>& it, position& last, lead ahead) {
        return !it.is_plain_ && it.windows_.plan_after(last, ahead);
    }
    static fate consider(by_position<Numbered>& it, position& at, const position& planned) {
        return it.windows_.consider(at, planned);
    }
};

} // namespace detail

/// Pages by number, with overlap: `by_page({.size_param = "per_page"})`.
using by_page = detail::by_position<true>;

/// Pages by offset, with overlap: `by_offset({.size_param = "limit"})`.
using by_offset = detail::by_position<false>;

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/by_position.ipp>
#endif
