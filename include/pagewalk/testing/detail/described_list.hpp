#pragma once

#include <pagewalk/testing/detail/page_query.hpp>

#include <string>
#include <utility>

namespace pagewalk::detail {

/// Answers a source's requests from a table, as a server that keeps all that the source claims of it.
class described_list {
public:
    described_list(const http_source& list, row_shape::fields others)
        : style_(list), shape_(style_, std::move(others)) {}
    described_list(const described_list&) = delete;
    described_list& operator=(const described_list&) = delete;
    ~described_list() = default;

    [[nodiscard]] PAGEWALK_DECL response answer(const request& question, const server_state& server) const;

    [[nodiscard]] bool ends_on_empty_page() const { return style_.token_always; }
    [[nodiscard]] std::string key(const testing::record& row) const { return shape_.key(row); }
    [[nodiscard]] std::string json(const testing::record& row) const { return shape_.json(row); }

private:
    PAGEWALK_DECL void write_signals(response& into, const page_query& asked) const;
    PAGEWALK_DECL void write_next(response& into, const page_query& asked, const std::string& url) const;
    PAGEWALK_DECL void write_rows(response& into, const page_query& asked) const;

    list_style style_;
    row_shape shape_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/testing/detail/described_list.ipp>
#endif
