#pragma once

#include <pagewalk/core/page.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// Keeps copies of short texts at addresses that hold until `clear`, which keeps the memory.
class text_arena {
public:
    PAGEWALK_NOINLINE std::string_view keep(std::string_view text) {
        while (current_ < blocks_.size() &&
               blocks_[current_].capacity() - blocks_[current_].size() < text.size())
            ++current_;
        if (current_ == blocks_.size())
            blocks_.emplace_back().reserve(text.size() + block_size);
        std::string& block = blocks_[current_];
        block.append(text);
        return std::string_view(block).substr(block.size() - text.size());
    }

    void clear() {
        for (std::string& block : blocks_)
            block.clear();
        current_ = 0;
    }

private:
    static constexpr std::size_t block_size =
        8192; // Past the small-string size, so a move keeps the address.

    std::vector<std::string> blocks_;
    std::size_t current_ = 0;
};

/// Everything that the rows of one page point into. It stays at one address, and is reused for the next page.
struct page_bytes {
    std::vector<row_id> ids;
    text_arena keys;                        ///< Keys that do not stand in the body as they are.
    std::vector<std::string_view> problems; ///< What is wrong with each unusable row, in order.

    // The rest is for JSON pages.
    std::string body;
    std::vector<std::string_view> texts; ///< Each row's JSON.
    /// A string with escapes is decoded here, at the offset that it has in the body. It never grows in
    /// decoding, so every string has a place of its own and none is allocated for.
    std::unique_ptr<char[]> decoded; // NOLINT(*-avoid-c-arrays): a vector would touch all of it
    std::size_t decoded_size = 0;
    bool has_escapes = false;
    bool decoded_ahead = false; ///< Every string is in `decoded` already, so reading one writes nothing.
    /// The pointers whose values the parser noted, and those values, row after row.
    std::shared_ptr<const std::vector<std::string>> declared;
    std::vector<std::string_view> noted;
    bool declares_marker = false; ///< Those values show which rows are tombstones.

    void clear_rows() {
        ids.clear();
        keys.clear();
        problems.clear();
        texts.clear();
        noted.clear();
        decoded_ahead = false;
    }

    /// Stands in for a row with no usable identity. No real key is like its own, which is not UTF-8.
    PAGEWALK_COLD row_id unusable_row(std::uint64_t content, std::string_view problem) {
        problems.push_back(keys.keep(problem));
        return {.key = keys.keep(cat({"\xff", content})), .content = content, .unusable = true};
    }

    void make_room_to_decode() {
        has_escapes = true;
        if (decoded_size < body.size()) {
            decoded.reset(new char[body.capacity()]); // NOLINT(*-owning-memory, modernize-make-unique)
            decoded_size = body.capacity();
        }
    }
};

} // namespace pagewalk::detail
