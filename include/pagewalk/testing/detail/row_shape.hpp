#pragma once

// Writes a table's records as the rows that a list's style describes.

#include <pagewalk/testing/detail/list_style.hpp>
#include <pagewalk/testing/table.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

class row_shape {
public:
    using fields = std::function<std::string(const testing::record&)>;

    /// `style` must outlive it.
    PAGEWALK_DECL row_shape(const list_style& style, fields others);

    [[nodiscard]] PAGEWALK_DECL std::string json(const testing::record& row) const;
    [[nodiscard]] PAGEWALK_DECL std::string tombstone(const testing::record& row) const;
    [[nodiscard]] PAGEWALK_DECL std::string key(const testing::record& row) const;

    /// The id in a key, or in any other value that is unique to a row.
    [[nodiscard]] PAGEWALK_DECL static std::optional<std::uint64_t> id_in(std::string_view text);

    /// As the row shows it, which may be coarser than the table's.
    [[nodiscard]] PAGEWALK_DECL version version_of(const testing::record& row) const;
    [[nodiscard]] PAGEWALK_DECL bool is_version(std::string_view pointer) const;
    /// The step in which rows show their times.
    [[nodiscard]] duration grain() const { return grain_; }

private:
    /// A unique value, as a number if the sample has one at `pointer`.
    [[nodiscard]] PAGEWALK_DECL std::string identity(const testing::record& row,
                                                     std::string_view pointer) const;

    const list_style* style_;
    fields others_;
    std::string sample_;
    std::vector<std::string> keys_; // Their pointers.
    bool key_is_version_ = false;
    duration grain_{1};
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/testing/detail/row_shape.ipp>
#endif
