#pragma once

#include <pagewalk/core/detail/text.hpp>
#include <pagewalk/core/error.hpp>

#include <string>
#include <string_view>

namespace pagewalk::detail {

/// A view that a SQL store is asked to make.
struct sql_view {
    sql_view(std::string_view plain_name, std::string_view query) : select(query) {
        for (const char c : plain_name)
            name.append(c == '"' ? 2 : 1, c);
        name = cat({"\"", name, "\""});
        create = cat({head(), signature, select});
    }

    /// Whether `existing`, the definition of what the database finds under this name, is another. Throws
    /// unless a store made it, and for this very name.
    [[nodiscard]] bool replaces(std::string_view existing) const {
        // Release 0.2 left no signature.
        const bool is_ours =
            existing.find(cat({"\" AS ", signature})) != std::string_view::npos ||
            existing.find(
                "\nFROM pagewalk_rows r JOIN pagewalk_streams s ON s.id = r.stream\nWHERE s.api = ") !=
                std::string_view::npos;
        if (!is_ours)
            fail(error_kind::store,
                 {"the database has a table or view ", name, " of its own; give the list another name"});
        if (!existing.starts_with(head()))
            fail(error_kind::store, {"the database cannot tell the name ", name,
                                     " from that of another list's view; give the list another name"});
        return existing != create;
    }

    std::string name; ///< In quotes.
    std::string select;
    std::string create;

private:
    static constexpr std::string_view signature = "/* Made by pagewalk, which may replace it. */\n";

    [[nodiscard]] std::string head() const { return cat({"CREATE VIEW ", name, " AS "}); }
};

} // namespace pagewalk::detail
