#pragma once

// Which rows a request asks for, in whatever style it does.

#include <pagewalk/testing/detail/request_reader.hpp>
#include <pagewalk/testing/detail/row_shape.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// A simulated server at one moment.
struct server_state {
    const testing::table& rows;
    instant now;
    duration slowest_commit;
    std::uint64_t max_page_size; ///< 0 is none.
};

struct listed_record {
    const testing::record* row;
    bool removed;
    std::pair<std::int64_t, std::uint64_t> place; ///< Rises along the list.
};

class page_query {
public:
    /// All four must outlive it.
    PAGEWALK_DECL page_query(const list_style& style, const row_shape& shape, const request_reader& asked,
                             const server_state& server);

    /// Leads to the page after this one. It holds the whole query, and no digit that could pass for an
    /// offset.
    [[nodiscard]] PAGEWALK_DECL std::string next_token() const;
    /// Leads to the changes since this walk began.
    [[nodiscard]] PAGEWALK_DECL std::string sync_token() const;
    [[nodiscard]] PAGEWALK_DECL bool passes_span() const;

    std::vector<listed_record> page;
    std::uint64_t size = 0;
    std::uint64_t offset = 0;    ///< Rows before the page.
    std::uint64_t total = 0;     ///< Rows that pass the filters.
    std::uint64_t remaining = 0; ///< Rows after the page.

private:
    using place = std::pair<std::int64_t, std::uint64_t>;

    PAGEWALK_DECL void read_token(std::string_view token);
    PAGEWALK_DECL void read_keyset(const request_reader& asked);
    PAGEWALK_DECL void read_extent(const request_reader& asked);
    PAGEWALK_DECL void select();
    [[nodiscard]] PAGEWALK_DECL bool is_listed(const testing::record& row) const;
    [[nodiscard]] PAGEWALK_DECL place place_of(const testing::record& row) const;
    [[nodiscard]] PAGEWALK_DECL place place_at(const version& changed, std::uint64_t tiebreak) const;

    const list_style* style_;
    const row_shape* shape_;
    const server_state* server_;
    bool by_version_;
    std::optional<place> after_;
    std::optional<version> since_;
    std::optional<version> until_;
    std::uint64_t synced_ = 0; // The commit that the client's sync token stands for.
    std::uint64_t began_;      // The last commit before the walk's first page.
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/testing/detail/page_query.ipp>
#endif
