#pragma once

#include <pagewalk/detail/json/edit.hpp>
#include <pagewalk/http/request.hpp>
#include <pagewalk/http/url.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace pagewalk {

/// Where a value goes in a request: a query parameter of this name, unless made by `header` or `body`.
/// `{}` is nowhere, and writing to it does nothing.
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
    PAGEWALK_NOINLINE void write_verbatim(request& into, std::string_view text) const {
        if (in_query())
            into.url = detail::with_query(into.url, name_, text);
        else if (in_body())
            into.body = detail::with_value(into.body, name_, text);
        else if (*this)
            into.headers.set(name_, text);
    }

private:
    enum class place : std::uint8_t { query, header, body };

    param(std::string_view name, place where) : name_(name), place_(where) {}

    std::string name_;
    place place_ = place::query;
};

} // namespace pagewalk
