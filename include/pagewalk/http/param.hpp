#pragma once

#include <pagewalk/http/detail/spelling.hpp>
#include <pagewalk/http/request.hpp>
#include <pagewalk/http/url.hpp>
#include <pagewalk/json/detail/edit.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk {

/// Where a value goes in a request: a query parameter of this name, unless made by `header`, `body` or
/// `members`. `{}` is nowhere, and writing to it does nothing.
class param {
public:
    param() = default;
    param(const char* name) : name_(name) {}
    param(std::string name) : name_(std::move(name)) {}

    static param header(std::string_view name) { return {name, place::header}; }

    /// At a JSON Pointer in the request's body.
    static param body(std::string_view pointer) {
        detail::require_pointer(pointer);
        return {pointer, place::body};
    }

    /// For a token that is a JSON object: each of its members is a query parameter.
    static param members() { return {"*", place::members}; }

    /// The same place, for a value that is sent inside a text: `param("$filter").spelled("id gt {}")`.
    ///
    /// `{}` is the value, `{+1}` is one more, and `{decoded}` is the value without its percent-escapes.
    /// Beside an offset or page number, `{size}` is the page size and `{last}` the offset of the page's last
    /// row. A value between quotes is escaped: `'` is doubled, and `"` gets a backslash.
    ///
    /// With a `joiner` such as `" and "` the text is added to what the place holds already: at the end, or in
    /// front of the last `before`, such as `" ORDER BY"`.
    [[nodiscard]] param spelled(std::string text, std::string joiner = {}, std::string before = {}) const {
        param made = *this;
        made.spelling_ = {std::move(text), std::move(joiner), std::move(before)};
        detail::require_placeholder(made.spelling_);
        return made;
    }

    explicit operator bool() const { return !name_.empty(); }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool in_query() const { return *this && place_ == place::query; }
    [[nodiscard]] bool in_body() const { return *this && place_ == place::body; }

    /// Sets it to `text`, escaped as its place demands.
    void write(request& into, std::string_view text) const {
        write_verbatim(into, in_body() ? detail::json_string(text) : text);
    }

    void write(request& into, std::uint64_t number) const { write_verbatim(into, detail::cat({number})); }

    /// As `write`, but in a body `text` is JSON and not a string.
    void write_verbatim(request& into, std::string_view text) const { put(into, text, {}); }

private:
    friend detail::param_access;

    enum class place : std::uint8_t { query, header, body, members };

    param(std::string_view name, place where) : name_(name), place_(where) {}

    PAGEWALK_DECL void put(request& into, std::string_view text, const detail::page_extent& page) const;
    [[nodiscard]] PAGEWALK_DECL std::string held_in(const request& made) const;

    std::string name_;
    place place_ = place::query;
    detail::spelling spelling_;
};

namespace detail {

/// What the library's own cursors need of a `param`.
struct param_access {
    /// Writes an offset or page number, whose spelling may name the extent of its page too.
    static void write(const param& where, request& into, std::uint64_t number, const page_extent& page) {
        where.put(into, cat({number}), page);
    }
    static bool carries_size(const param& where) { return names_extent(where.spelling_); }
    /// Whether writing `later` would wipe out what `earlier` wrote.
    static bool overwrites(const param& later, const param& earlier) {
        return later && later.name_ == earlier.name_ && later.place_ == earlier.place_ &&
               later.spelling_.joiner.empty();
    }
};

} // namespace detail
} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/param.ipp>
#endif
