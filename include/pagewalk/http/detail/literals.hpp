#pragma once

#include <string>
#include <string_view>

namespace pagewalk::detail {

/// Follows the quotes of a template in a query language, so that a value cannot end the literal that it
/// stands in. Between `'` that quote is doubled, as SQL and OData want; between `"` it gets a backslash.
class literal_context {
public:
    /// Takes the next part of the template itself.
    void pass(std::string_view text) {
        for (const char c : text) {
            if (c == quote_ || (quote_ == 0 && (c == '\'' || c == '"')))
                quote_ = c == quote_ ? '\0' : c;
        }
    }

    /// `rest` is the template after the value. A quote that it never closes is only an apostrophe.
    [[nodiscard]] std::string escaped(std::string_view value, std::string_view rest) const {
        if (rest.find(quote_) == std::string_view::npos)
            return std::string(value);
        std::string out;
        for (const char c : value) {
            if (quote_ == '\'' && c == '\'')
                out += '\'';
            else if (quote_ == '"' && (c == '"' || c == '\\'))
                out += '\\';
            out += c;
        }
        return out;
    }

private:
    char quote_ = 0;
};

} // namespace pagewalk::detail
