#pragma once

#include <pagewalk/json/grammar.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// Notes the values at some JSON Pointers of a row during the pass that checks its grammar.
/// The pointers form a tree of names, which are compared as raw bytes.
class field_finder {
public:
    /// Registers a pointer, and returns the slot that `operator[]` finds its value in.
    [[gnu::noinline]] std::size_t want(std::string_view pointer) {
        require_pointer(pointer);
        const std::string_view whole = pointer;
        std::size_t at = 0;
        bool by_scan = false;
        while (!pointer.empty()) {
            const std::string name = take_pointer_name(pointer);
            by_scan =
                by_scan || to_integer<std::size_t>(name) || name.find_first_of("\"\\") != std::string::npos;
            at = child(at, name, !by_scan);
            nodes_[at].pointer = whole.substr(0, whole.size() - pointer.size());
            nodes_[at].by_scan = by_scan;
        }
        found_.resize(nodes_.size());
        return at;
    }

    /// Checks the row that begins at `t`, notes its values, and returns the token after it.
    [[gnu::always_inline]] token read(const grammar& json, token t, std::size_t room, bool page_has_escapes) {
        ++row_;
        escapes_ = page_has_escapes;
        const token next = *json.at(t) == '{' ? members(json, t, room, nodes_.front()) : json.value(t, room);
        found_.front() = {json.span(t, next), row_};
        return next;
    }

    /// The value in the row last read, or nothing.
    std::string_view operator[](std::size_t slot) const {
        return found_[slot].row == row_ ? found_[slot].text : search(slot);
    }

private:
    struct node {
        std::uint64_t prefix = 0;  // The first eight bytes of `spelling`...
        std::uint64_t mask = 0;    // ...or as many as it has.
        std::uint16_t sibling = 0; // The next node with the same parent and first byte.
        bool has_children = false;
        bool by_scan = false; // An array index, or a name that must be escaped, lies on its path.
        std::size_t parent = 0;
        std::string spelling; // The name and its closing quote.
        std::string pointer;
        std::array<std::uint16_t, 64> by_first_byte{};
    };

    struct note {
        std::string_view text;
        std::uint64_t row = 0; // Older notes are stale, which saves clearing them.
    };

    static std::size_t bucket(char first_byte) { return static_cast<unsigned char>(first_byte) & 63U; }

    std::size_t child(std::size_t parent, std::string_view name, bool matchable) {
        const std::string spelling = cat({name, "\""});
        for (std::size_t i = 1; i < nodes_.size(); ++i) {
            if (nodes_[i].parent == parent && nodes_[i].spelling == spelling)
                return i;
        }
        node& added = nodes_.emplace_back();
        added.parent = parent;
        added.spelling = spelling;
        const std::size_t compared = spelling.size() < 8 ? spelling.size() : 8;
        std::memcpy(&added.prefix, spelling.data(), compared);
        std::memset(&added.mask, 0xFF, compared);
        if (matchable) {
            std::uint16_t& head = nodes_[parent].by_first_byte[bucket(spelling.front())];
            added.sibling = head;
            head = static_cast<std::uint16_t>(nodes_.size() - 1);
            nodes_[parent].has_children = true;
        }
        return nodes_.size() - 1;
    }

    /// `name` runs from after the opening quote to the colon.
    [[nodiscard]] std::size_t match(const node& parent, const char* name, const char* colon) const {
        std::size_t i = parent.by_first_byte[bucket(*name)];
        for (; i != 0; i = nodes_[i].sibling) {
            const node& wanted = nodes_[i];
            if ((load_word(name) & wanted.mask) == wanted.prefix &&
                (wanted.spelling.size() <= 8 || std::string_view(name, colon).starts_with(wanted.spelling)))
                break;
        }
        return i;
    }

    [[gnu::always_inline]] token members(const grammar& json, token t, std::size_t room, const node& parent) {
        return json.object(t, room, [&](token name, std::size_t left) __attribute__((always_inline)) {
            const token first = name + 2;
            const std::size_t slot = match(parent, json.at(name) + 1, json.at(name + 1));
            if (slot == 0 || found_[slot].row == row_)
                return json.value(first, left);
            const token next = nodes_[slot].has_children && *json.at(first) == '{'
                                   ? nested_members(json, first, left, nodes_[slot])
                                   : json.value(first, left);
            found_[slot] = {json.span(first, next), row_};
            return next;
        });
    }

    [[gnu::noinline]] token nested_members(const grammar& json, token t, std::size_t room,
                                           const node& parent) {
        return members(json, t, room, parent);
    }

    /// For a value that the pass cannot see, such as one whose name is spelled with escapes.
    [[nodiscard, gnu::noinline]] std::string_view search(std::size_t slot) const {
        const std::string_view row = found_.front().text;
        if (!nodes_[slot].by_scan && (!escapes_ || row.find('\\') == std::string_view::npos))
            return {};
        return find_value(row, nodes_[slot].pointer);
    }

    std::vector<node> nodes_ = std::vector<node>(1); // The first is the row itself.
    std::vector<note> found_ = std::vector<note>(1);
    std::uint64_t row_ = 0;
    bool escapes_ = false;
};

} // namespace pagewalk::detail
