#pragma once

// Places in a request and in a reply. The settings of cursors and policies hold them, over any source. What
// reads and writes there is defined by json/field.hpp and http/param.hpp.

#include <pagewalk/core/detail/macros.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk {

struct request;
class reply;

namespace detail {

struct param_access;

/// The text in which a value is sent, as `param::spelled` describes it.
struct spelling {
    std::string text{}; ///< Empty if the value is sent as it is.
    std::string joiner{};
    std::string before{};
};

/// The rows that a request asks for. A size of 0 is none.
struct page_extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

} // namespace detail

/// Where a value stands: at a JSON Pointer, or in a header of the reply. `{}` is nowhere.
class field {
public:
    field() = default;
    PAGEWALK_DECL field(const char* pointer);
    PAGEWALK_DECL field(const std::string& pointer);
    PAGEWALK_DECL field(std::string_view pointer);

    /// A header of the reply. A row's fields cannot be in one.
    PAGEWALK_DECL static field header(std::string_view name);

    /// This field, or `fallback` where this one is missing or null.
    [[nodiscard]] PAGEWALK_DECL field or_else(const field& fallback) const;

    explicit operator bool() const { return !places_.empty(); }

    /// The pointers and header names, in the order that they are tried.
    [[nodiscard]] const std::vector<std::string>& places() const { return places_; }

private:
    std::vector<std::string> places_;
};

/// Where a value goes in a request: a query parameter of this name, unless made by `header`, `body`,
/// `path` or `members`. `{}` is nowhere, and writing to it does nothing.
class param {
public:
    param() = default;
    param(const char* name) : name_(name) {}
    param(std::string name) : name_(std::move(name)) {}

    static param header(std::string_view name) { return {name, place::header}; }

    /// At a JSON Pointer in the request's body.
    PAGEWALK_DECL static param body(std::string_view pointer);

    /// In place of `{name}` in the endpoint's path or the base URL's.
    static param path(std::string_view name) { return {name, place::path}; }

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
    [[nodiscard]] PAGEWALK_DECL param spelled(std::string text, std::string joiner = {},
                                              std::string before = {}) const;

    explicit operator bool() const { return !name_.empty(); }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool in_query() const { return *this && place_ == place::query; }
    [[nodiscard]] bool in_body() const { return *this && place_ == place::body; }
    [[nodiscard]] bool in_path() const { return *this && place_ == place::path; }

    /// Sets it to `text`, escaped as its place demands.
    PAGEWALK_DECL void write(request& into, std::string_view text) const;
    PAGEWALK_DECL void write(request& into, std::uint64_t number) const;

    /// As `write`, but in a body `text` is JSON and not a string.
    PAGEWALK_DECL void write_verbatim(request& into, std::string_view text) const;

private:
    friend detail::param_access;

    enum class place : std::uint8_t { query, header, body, members, path };

    param(std::string_view name, place where) : name_(name), place_(where) {}

    PAGEWALK_DECL void put(request& into, std::string_view text, const detail::page_extent& page) const;
    [[nodiscard]] PAGEWALK_DECL std::string held_in(const request& made) const;

    std::string name_;
    place place_ = place::query;
    detail::spelling spelling_;
};

} // namespace pagewalk
