#pragma once

#include <pagewalk/cursor/detail/page_size.hpp>
#include <pagewalk/cursor/detail/position_planner.hpp>
#include <pagewalk/http/reply.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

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

template <bool Numbered>
class by_position {
public:
    static constexpr bool rereads = true;

    explicit by_position(position_settings settings = {})
        : settings_(std::move(settings)),
          planner_(Numbered, settings_.size, settings_.overlap, settings_.patience) {
        if (!settings_.param)
            settings_.param = Numbered ? "page" : "offset";
    }

    void start(position& at) { planner_.start(at); }
    step advance(position& at, const page_info& page) { return planner_.advance(at, page); }

    void write(const position& at, request& into) const {
        param_access::write(settings_.param, into,
                            Numbered ? at.page - (settings_.from_zero ? 1 : 0) : at.offset,
                            {Numbered ? (at.page - 1) * at.size : at.offset, at.size});
        settings_.size_param.write(into, at.size);
    }

    void read(const reply& answer, page_facts& facts) const {
        facts.size = answer.count(settings_.size_echo);
        facts.fixed_size = !settings_.size_param && !param_access::carries_size(settings_.param);
    }

    std::optional<step> recover(position& at, const error_details& fault) {
        return planner_.recover(at, fault, refuses_size(fault, settings_.size_param.name(), at.size));
    }

private:
    friend shipped_cursor<by_position>;

    position_settings settings_;
    position_planner planner_;
};

template <bool Numbered>
struct shipped_cursor<by_position<Numbered>> {
    static void read_ahead(by_position<Numbered>& it, const position& at, std::size_t count,
                           std::vector<position>& out) {
        it.planner_.ahead(at, count, out);
    }
};

} // namespace detail

/// Pages by number, with overlap: `by_page({.size_param = "per_page"})`.
using by_page = detail::by_position<true>;

/// Pages by offset, with overlap: `by_offset({.size_param = "limit"})`.
using by_offset = detail::by_position<false>;

} // namespace pagewalk
