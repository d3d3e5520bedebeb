#pragma once

#include <pagewalk/json/detail/grammar.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// Notes the values at some JSON Pointers of a row during the pass that checks its grammar.
/// The pointers form a tree of names, which are compared as raw bytes.
class field_finder {
    struct node;

public:
    /// Where `operator[]` finds a value. It lives as long as the finder.
    using slot = const node*;

    PAGEWALK_NOINLINE slot want(std::string_view pointer) {
        require_pointer(pointer);
        const std::string_view whole = pointer;
        node* at = root_.get();
        while (!pointer.empty()) {
            const std::string name = take_pointer_name(pointer);
            at = child(*at, name, whole.substr(0, whole.size() - pointer.size()));
        }
        return at;
    }

    void begin_page(bool has_escapes) { escapes_ = has_escapes; }

    /// Checks the row that begins at `t`, notes its values, and returns the token after it.
    PAGEWALK_ALWAYS_INLINE token_ptr read(const grammar& json, token_ptr t, std::size_t room) {
        ++row_;
        token_ptr next = nullptr;
        if (*json.at(t) == '{') [[likely]]
            next = members(json, t, room, *root_);
        else
            next = json.skip(t, room);
        root_->note(json.span(t, next), row_);
        return next;
    }

    /// The value in the row last read, or nothing.
    PAGEWALK_ALWAYS_INLINE std::string_view operator[](slot wanted) const {
        if (wanted->row == row_) [[likely]]
            return wanted->text();
        return search(*wanted);
    }

    [[nodiscard]] std::string_view whole_row() const { return root_->text(); }

private:
    struct node {
        std::array<std::uint64_t, 2> prefix{}; // The first 16 bytes of `spelling`...
        std::array<std::uint64_t, 2> mask{};   // ...or as many as it has.
        const char* begin = nullptr;           // Its value...
        std::uint64_t row = 0; // ...in this row. Older ones are stale, which saves clearing them.
        std::size_t size = 0;
        bool plain = true;       // It has no children, and `prefix` holds all of its name.
        bool by_scan = false;    // An array index, or a name that must be escaped, lies on its path.
        node* sibling = nullptr; // The next node with the same parent and first byte.
        std::string spelling;    // The name and its closing quote.
        std::string pointer;
        std::array<node*, 64> by_first_byte{};

        [[nodiscard]] std::string_view text() const { return {begin, size}; }
        void note(std::string_view value, std::uint64_t number) {
            begin = value.data();
            size = value.size();
            row = number;
        }
    };

    static std::size_t bucket(char first_byte) { return static_cast<unsigned char>(first_byte) & 63U; }

    node* child(node& parent, std::string_view name, std::string_view pointer) {
        for (const auto& known : nodes_) {
            if (known->pointer == pointer)
                return known.get();
        }
        node& added = *nodes_.emplace_back(std::make_unique<node>());
        added.pointer = pointer;
        added.spelling = cat({name, "\""});
        added.plain = added.spelling.size() <= 16;
        added.by_scan = parent.by_scan || name.find_first_not_of("0123456789") == std::string_view::npos ||
                        name.find_first_of("\"\\") != std::string_view::npos;
        std::memcpy(added.prefix.data(), added.spelling.data(), added.plain ? added.spelling.size() : 16);
        std::memset(added.mask.data(), 0xFF, added.plain ? added.spelling.size() : 16);
        if (!added.by_scan) {
            node*& head = parent.by_first_byte[bucket(name.front())];
            added.sibling = head;
            head = &added;
            parent.plain = false;
        }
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

    PAGEWALK_ALWAYS_INLINE token_ptr members(const grammar& json, token_ptr t, std::size_t room,
                                             const node& parent) {
        return json.object(t, room, [&](token_ptr name, std::size_t left) PAGEWALK_INLINE_LAMBDA {
            const char* const spelling = json.at(name) + 1;
            node* const wanted = match(parent.by_first_byte[bucket(*spelling)], spelling);
            if (wanted == nullptr)
                return json.value(name + 2, left);
            if (!wanted->plain || wanted->row == row_) [[unlikely]]
                return other_member(json, name, left, wanted);
            const token_ptr next = json.value(name + 2, left);
            wanted->note(json.span(name + 2, next), row_);
            return next;
        });
    }

    /// A member with a long name, a name that came before, or wanted members of its own.
    PAGEWALK_NOINLINE token_ptr other_member(const grammar& json, token_ptr name, std::size_t room,
                                             node* wanted) {
        const std::string_view spelling(json.at(name) + 1, json.at(name + 1));
        while (wanted != nullptr && wanted->spelling.size() > 16 && !spelling.starts_with(wanted->spelling))
            wanted = match(wanted->sibling, spelling.data());
        const token_ptr first = name + 2;
        if (wanted == nullptr || wanted->row == row_)
            return json.skip(first, room);
        const token_ptr next =
            *json.at(first) == '{' ? members(json, first, room, *wanted) : json.skip(first, room);
        wanted->note(json.span(first, next), row_);
        return next;
    }

    /// For a value that the pass cannot see, such as one whose name is spelled with escapes.
    [[nodiscard]] PAGEWALK_NOINLINE std::string_view search(const node& wanted) const {
        if (!wanted.by_scan && (!escapes_ || whole_row().find('\\') == std::string_view::npos))
            return {};
        return find_value(whole_row(), wanted.pointer);
    }

    std::unique_ptr<node> root_ = std::make_unique<node>(); // The row itself.
    std::vector<std::unique_ptr<node>> nodes_;
    std::uint64_t row_ = 0;
    bool escapes_ = false;
};

} // namespace pagewalk::detail
