#pragma once

#include <pagewalk/json/detail/grammar.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// The values noted in one row: a column for each pointer that is wanted, after one for the row itself.
using row_values = std::string_view*;

/// How the rows of a page follow one another.
struct row_series {
    std::size_t room; ///< As in `grammar`.
    bool in_array;    ///< Otherwise they are JSON Lines.

    /// The first token of the row after the one that ends before `t`, or null.
    [[nodiscard]] PAGEWALK_ALWAYS_INLINE token_ptr next(const grammar& json, token_ptr t) const {
        if (in_array) [[likely]]
            return *json.at(t) == ',' ? t + 1 : nullptr;
        return json.at_end(t) ? nullptr : t;
    }
};

/// Notes the values at some JSON Pointers of a row during the pass that checks its grammar.
/// The pointers form a tree of names, which are compared as raw bytes unless they have escapes. Of two
/// members with one name, the first counts.
class field_finder {
public:
    /// A column of `row_values`.
    using slot = std::size_t;

    field_finder() { nodes_.push_back(std::make_unique<node>()); }

    PAGEWALK_NOINLINE slot want(std::string_view pointer) {
        require_pointer(pointer);
        const std::string_view whole = pointer;
        node* at = nodes_.front().get();
        while (!pointer.empty()) {
            const std::string name = take_pointer_name(pointer);
            at = child(*at, name, whole.substr(0, whole.size() - pointer.size()));
        }
        return at->column;
    }

    [[nodiscard]] std::size_t columns() const { return nodes_.size(); }

    /// Checks the row that begins at `t`, notes those of its values that are still empty, and returns the
    /// token after it.
    PAGEWALK_ALWAYS_INLINE token_ptr read(const grammar& json, token_ptr t, std::size_t room,
                                          row_values values) const {
        token_ptr next = nullptr;
        if (*json.at(t) == '{') [[likely]]
            next = members(json, t, room, *nodes_.front(), values);
        else
            next = json.skip(t, room);
        values[0] = json.span(t, next);
        return next;
    }

    /// The same for the object at `t`, which is the value at `place`. Only what is inside it is noted.
    PAGEWALK_NOINLINE token_ptr read_inside(const grammar& json, token_ptr t, std::size_t room, slot place,
                                            row_values values) const {
        return members(json, t, room, *nodes_[place], values);
    }

    /// For a value that was not noted: the pass does not look into arrays.
    [[nodiscard]] PAGEWALK_NOINLINE std::string_view search(std::string_view row, slot wanted) const {
        return nodes_[wanted]->by_scan ? find_value(row, nodes_[wanted]->pointer) : std::string_view();
    }

private:
    struct node {
        std::array<std::uint64_t, 2> prefix{}; // The first 16 bytes of `spelling`...
        std::array<std::uint64_t, 2> mask{};   // ...or as many as it has.
        slot column = 0;
        bool plain = true;       // It has no children, and `prefix` holds all of its name.
        bool by_scan = false;    // What may be an array index lies on its path.
        node* sibling = nullptr; // The next node with the same parent and first byte.
        std::string spelling;    // The name and its closing quote.
        std::string pointer;
        std::vector<node*> children;
        std::array<node*, 64> by_first_byte{}; // Those whose names need no escape.
    };

    static std::size_t bucket(char first_byte) { return static_cast<unsigned char>(first_byte) & 63U; }

    node* child(node& parent, std::string_view name, std::string_view pointer) {
        for (const auto& known : nodes_) {
            if (known->pointer == pointer)
                return known.get();
        }
        node& added = *nodes_.emplace_back(std::make_unique<node>());
        added.column = nodes_.size() - 1;
        added.pointer = pointer;
        added.spelling = cat({name, "\""});
        added.plain = added.spelling.size() <= 16;
        added.by_scan = parent.by_scan || name.find_first_not_of("0123456789") == std::string_view::npos;
        std::memcpy(added.prefix.data(), added.spelling.data(), added.plain ? added.spelling.size() : 16);
        std::memset(added.mask.data(), 0xFF, added.plain ? added.spelling.size() : 16);
        if (added.by_scan)
            return &added;
        parent.children.push_back(&added);
        parent.plain = false;
        if (name.find_first_of("\"\\") == std::string_view::npos)
            added.sibling = std::exchange(parent.by_first_byte[bucket(name.front())], &added);
        return &added;
    }

    /// The first of `candidate` and its siblings whose first 16 bytes are those of `name`.
    PAGEWALK_ALWAYS_INLINE static node* match(node* candidate, const char* name) {
        for (; candidate != nullptr; candidate = candidate->sibling) {
            if ((((load_word(name) ^ candidate->prefix[0]) & candidate->mask[0]) |
                 ((load_word(name + 8) ^ candidate->prefix[1]) & candidate->mask[1])) == 0) [[likely]]
                break;
        }
        return candidate;
    }

    PAGEWALK_ALWAYS_INLINE static token_ptr members(const grammar& json, token_ptr t, std::size_t room,
                                                    const node& parent, row_values values) {
        return json.object(t, room, [&](token_ptr name, std::size_t left) PAGEWALK_INLINE_LAMBDA {
            const char* const spelling = json.at(name) + 1;
            node* const wanted = match(parent.by_first_byte[bucket(*spelling)], spelling);
            if (wanted == nullptr && !is_escaped(json, name))
                return json.value(name + 2, left);
            if (wanted == nullptr || !wanted->plain || !values[wanted->column].empty()) [[unlikely]]
                return other_member(json, name, left, parent, wanted, values);
            const token_ptr next = json.value(name + 2, left);
            values[wanted->column] = json.span(name + 2, next);
            return next;
        });
    }

    PAGEWALK_ALWAYS_INLINE static bool is_escaped(const grammar& json, token_ptr name) {
        return json.has_escapes() && has_backslash({json.at(name), json.at(name + 1)});
    }

    /// The child with this name, which has escapes. What stands before the first spares most decoding.
    static node* match_escaped(const node& parent, std::string_view quoted) {
        const std::string_view begin = quoted.substr(1, quoted.find('\\') - 1);
        for (node* const each : parent.children) {
            const std::string_view name(each->spelling.data(), each->spelling.size() - 1);
            if (name.starts_with(begin) && has_name(quoted, name))
                return each;
        }
        return nullptr;
    }

    /// A member with a long or escaped name, a name that came before, or wanted members of its own.
    PAGEWALK_NOINLINE static token_ptr other_member(const grammar& json, token_ptr name, std::size_t room,
                                                    const node& parent, node* wanted, row_values values) {
        const std::string_view spelling(json.at(name) + 1, json.at(name + 1));
        while (wanted != nullptr && wanted->spelling.size() > 16 && !spelling.starts_with(wanted->spelling))
            wanted = match(wanted->sibling, spelling.data());
        if (wanted == nullptr && is_escaped(json, name))
            wanted = match_escaped(parent, json.span(name, name + 1));
        const token_ptr first = name + 2;
        if (wanted == nullptr || !values[wanted->column].empty())
            return json.skip(first, room);
        const token_ptr next =
            *json.at(first) == '{' ? members(json, first, room, *wanted, values) : json.skip(first, room);
        values[wanted->column] = json.span(first, next);
        return next;
    }

    std::vector<std::unique_ptr<node>> nodes_; // By column.
};

} // namespace pagewalk::detail
