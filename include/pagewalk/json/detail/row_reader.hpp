#pragma once

#include <pagewalk/core/detail/utc_reader.hpp>
#include <pagewalk/json/convert.hpp>
#include <pagewalk/json/detail/field_finder.hpp>
#include <pagewalk/json/detail/row_layout.hpp>
#include <pagewalk/json/detail/truth.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// Reads one row at a time into a page: its text, key, version, hash and declared fields.
class row_reader {
public:
    /// `layout` must outlive the reader.
    PAGEWALK_NOINLINE row_reader(const row_layout& layout, bool set_aside)
        : layout_(&layout), set_aside_(set_aside), text_(finder_.want(layout.each)) {
        for (const field& part : layout.key.parts())
            key_.push_back(want(part));
        if (!key_.empty() && key_.front().empty())
            fail(error_kind::bad_setting, {"`key` names no field"});
        version_ = want(layout.version.at);
        removed_ = want(layout.removed.at);
        if (key_.size() == 1 && removed_.empty() && !layout.partial && layout.removed_rows.empty())
            usual_key_ = key_.front().front();
        if (layout.version.kind == version_kind::time && layout.version.format.unit == time_unit::rfc3339 &&
            !version_.empty())
            usual_version_ = version_.front();
    }

    /// Has the values at these pointers noted for every row from now on.
    void declare(std::shared_ptr<const std::vector<std::string>> pointers) {
        declared_slots_.clear();
        for (const std::string& pointer : *pointers)
            declared_slots_.push_back(finder_.want(cat({layout_->each, pointer})));
        declared_ = std::move(pointers);
    }

    void begin(page_bytes& page) {
        page.declared = declared_;
        removals_ = false;
        finder_.begin_page(page.has_escapes);
    }

    /// Whether the rows that follow are tombstones, which may be their keys alone.
    void take_as_removals(bool removals) { removals_ = removals; }

    /// The element last read, before `each` is applied.
    [[nodiscard]] std::string_view item() const { return finder_.whole_row(); }

    PAGEWALK_ALWAYS_INLINE token_ptr read(const grammar& json, token_ptr t, std::size_t room,
                                          page_bytes& page) {
        const token_ptr next = finder_.read(json, t, room);
        const std::string_view text = finder_[text_];
        page.texts.emplace_back(text.data(), text.size());
        for (const slot each : declared_slots_) {
            const std::string_view value = finder_[each];
            page.noted.emplace_back(value.data(), value.size());
        }

        row_id& id = page.ids.emplace_back();
        if (!read_usual_identity(page, id)) [[unlikely]]
            read_identity(page, id);
        return next;
    }

    /// Completes the rows from `first` on. This is a loop of its own because it needs most of the registers.
    PAGEWALK_NOINLINE static void hash_rows(page_bytes& page, std::size_t first) {
        const std::string_view* text = page.texts.data() + first;
        for (row_id& id : std::span(page.ids).subspan(first))
            id.content = hash_bytes_inline(*text++) | 1U;
    }

private:
    using slot = field_finder::slot;
    using slots = std::vector<slot>; // A field and its fallbacks.

    PAGEWALK_NOINLINE slots want(const field& where) {
        slots found;
        for (const std::string& place : where.places()) {
            require_pointer(place);
            found.push_back(finder_.want(cat({layout_->each, place})));
        }
        return found;
    }

    /// The short way, for a key in one field and a timestamp in UTC, if any. Returns false for all else.
    PAGEWALK_ALWAYS_INLINE bool read_usual_identity(const page_bytes& page, row_id& id) {
        if (usual_key_ == nullptr) [[unlikely]]
            return false;
        std::string_view key = finder_[usual_key_];
        if (key.starts_with('"')) {
            key = {key.data() + 1, key.size() - 2};
            if (page.has_escapes && key.find('\\') != std::string_view::npos) [[unlikely]]
                return false;
        } else if (!is_number(key)) {
            return false;
        }
        if (key.size() - 1 >= layout_->max_key) [[unlikely]]
            return false;
        id.key = key;
        if (usual_version_ == nullptr) [[unlikely]]
            return version_.empty();
        const std::string_view value = finder_[usual_version_];
        instant time;
        if (!value.starts_with('"') || !times_.read({value.data() + 1, value.size() - 2}, time)) [[unlikely]]
            return false;
        id.version = time;
        return true;
    }

    PAGEWALK_NOINLINE void read_identity(page_bytes& page, row_id& id) {
        id.change = layout_->partial ? change::patch : change::upsert;
        if (removals_) {
            id.change = change::removal;
            if (!read_key(page, id))
                reject(page);
            return;
        }
        if (!read_key(page, id) || (!removed_.empty() && !read_removal(page, id)) ||
            (!version_.empty() && !read_version(page, id)))
            reject(page);
    }

    [[nodiscard]] PAGEWALK_NOINLINE std::string_view first_of(const slots& candidates) const {
        for (const slot each : candidates) {
            if (const std::string_view value = finder_[each]; !value.empty() && value.front() != 'n')
                return value;
        }
        return {};
    }

    /// The text of a key's part; empty if it is unusable.
    [[nodiscard]] PAGEWALK_NOINLINE std::string_view key_text(const slots& part,
                                                              const page_bytes& page) const {
        const bool is_bare = removals_ && key_.size() == 1 && !item().starts_with('{');
        const std::string_view value = is_bare ? item() : first_of(part);
        if (value.starts_with('"'))
            return text_of(value, page).value_or(std::string_view());
        return is_number(value) || part.front() == text_ ? value : std::string_view();
    }

    bool read_key(page_bytes& page, row_id& id) {
        if (key_.empty())
            return true;
        id.key = key_.size() == 1 ? key_text(key_.front(), page) : joined_key(page);
        return id.key.size() - 1 < layout_->max_key || bad_key(page);
    }

    PAGEWALK_NOINLINE std::string_view joined_key(page_bytes& page) {
        scratch_.clear();
        for (std::size_t i = 0; i < key_.size(); ++i) {
            const std::string_view text = key_text(key_[i], page);
            if (text.empty() && !is_left_out(i))
                return {};
            if (i > 0)
                scratch_ += '/';
            if (text.empty() && first_of(key_[i]).empty())
                scratch_ += "~"; // No text is escaped so.
            append_pointer_name(scratch_, text);
        }
        return page.keys.keep(scratch_);
    }

    [[nodiscard]] bool is_left_out(std::size_t part) const {
        const std::string_view value = first_of(key_[part]);
        return layout_->key.is_optional(part) && (value.empty() || value == R"("")");
    }

    bool read_removal(const page_bytes& page, row_id& id) {
        const std::optional<bool> removed = read_marker(layout_->removed, first_of(removed_));
        if (removed.value_or(false))
            id.change = change::removal;
        return removed.has_value() || bad_marker(page);
    }

    /// The first of the version's fields that has one. Servers write null, `false` or `""` for none.
    [[nodiscard]] std::string_view version_text() const {
        for (const slot each : version_) {
            const std::string_view value = finder_[each];
            if (!value.empty() && value != "null" && value != "false" && value != R"("")")
                return value;
        }
        return {};
    }

    bool read_version(const page_bytes& page, row_id& id) {
        const std::string_view value = version_text();
        if (value.empty())
            return layout_->version.keep_missing || id.change == change::removal || bad_version(value, page);
        const std::string_view text = value.front() == '"' ? text_of(value, page).value_or(value) : value;
        if (layout_->version.kind == version_kind::integer) {
            if (const auto number = to_integer<std::int64_t>(text))
                id.version = *number;
        } else if (const auto time = try_instant(text, layout_->version.format)) {
            id.version = *time;
        }
        return id.version || bad_version(text, page);
    }

    /// Names a member that `pointer` misses only by case or spaces, as with a CSV's header.
    [[nodiscard]] PAGEWALK_COLD std::string near_name(std::string_view pointer) const {
        for (json_children member(finder_[text_]); member.next();) {
            if (equal_ignoring_case(cat({"/", trimmed(decoded_name(member.name))}), pointer))
                return cat({" (the row has ", excerpt(member.name), ")"});
        }
        return {};
    }

    // These three record the problem for `reject`, and return false.
    PAGEWALK_COLD bool bad_key(const page_bytes& page) {
        for (std::size_t i = 0; i < key_.size(); ++i) {
            if (!key_text(key_[i], page).empty() || is_left_out(i))
                continue;
            const std::string_view value = finder_[key_[i].front()];
            problem_place_ = layout_->key.parts()[i].places().front();
            problem_ =
                cat({"a row has no usable key (`endpoint::key`): found ",
                     value.starts_with('"') ? "a string that is empty or not Unicode" : type_name(value),
                     value.empty() ? near_name(problem_place_) : ""});
            return false;
        }
        problem_place_ = layout_->key.parts().front().places().front();
        problem_ = cat({"a row's key is longer than ", layout_->max_key, " bytes (`limits.key_bytes`)"});
        return false;
    }

    PAGEWALK_COLD bool bad_marker(const page_bytes& page) {
        problem_place_ = layout_->removed.at.places().front();
        problem_ = cat({"row \"", excerpt(page.ids.back().key), "\": ", excerpt(first_of(removed_)),
                        " is neither true nor false; give `endpoint::removed` the text that it `equals`"});
        return false;
    }

    PAGEWALK_COLD bool bad_version(std::string_view text, const page_bytes& page) {
        const version_layout& layout = layout_->version;
        std::string why = "it is missing, null, false or empty; give a fallback field, or set `keep_missing`";
        if (!version_text().empty() && layout.kind == version_kind::integer)
            why = cat({"\"", excerpt(text), "\" is not a 64-bit integer"});
        else if (!version_text().empty())
            why = describe_time(text, layout.format);
        problem_place_ = layout.at.places().front();
        problem_ = cat({"row \"", excerpt(page.ids.back().key), "\" has no usable version: ", why});
        return false;
    }

    PAGEWALK_COLD void reject(page_bytes& page) {
        const std::string index =
            layout_->single || is_scattered(*layout_) ? std::string() : cat({"/", page.ids.size() - 1});
        const std::string path = cat({layout_->rows, index, layout_->each, problem_place_});
        if (!set_aside_)
            fail_at(error_kind::bad_row, path, {problem_});
        page.texts.back() = finder_.whole_row();
        page.ids.back() =
            page.unusable_row(hash_bytes(finder_.whole_row()) | 1U, cat({problem_, " at ", path}));
        if (key_.empty())
            page.ids.back().key = {};
    }

    const row_layout* layout_;
    bool set_aside_;
    bool removals_ = false;
    field_finder finder_;
    slot text_;
    std::vector<slots> key_;
    slots version_;
    slots removed_;
    slots declared_slots_;
    slot usual_key_ = nullptr;
    slot usual_version_ = nullptr;
    std::shared_ptr<const std::vector<std::string>> declared_;
    std::string scratch_;
    std::string problem_;
    std::string_view problem_place_;
    utc_reader times_;
};

} // namespace pagewalk::detail
