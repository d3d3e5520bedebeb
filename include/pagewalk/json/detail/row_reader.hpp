#pragma once

#include <pagewalk/core/detail/utc_reader.hpp>
#include <pagewalk/json/convert.hpp>
#include <pagewalk/json/detail/row_layout.hpp>
#include <pagewalk/json/detail/row_table.hpp>
#include <pagewalk/json/detail/truth.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// Reads rows into a page: the text, key, version, hash and declared fields of each.
class row_reader {
public:
    /// `layout` must outlive the reader.
    PAGEWALK_NOINLINE row_reader(const row_layout& layout, bool set_aside)
        : layout_(&layout), set_aside_(set_aside), text_(table_.want(layout.each)) {
        for (const field& part : layout.key.parts())
            key_.push_back(want(part));
        if (!key_.empty() && key_.front().empty())
            fail(error_kind::bad_setting, {"`key` names no field"});
        version_ = want(layout.version.at);
        removed_ = want(layout.removed.at);
        quick_times_ = layout.version.kind == version_kind::time &&
                       layout.version.format.unit == time_unit::rfc3339 &&
                       layout.version.format.pattern.empty();
        has_usual_rows_ = key_.size() == 1 && removed_.empty() && !layout.partial &&
                          layout.removed_rows.empty() &&
                          (version_.empty() || (quick_times_ && version_.front() != 0));
        usual_key_ = has_usual_rows_ ? key_.front().front() : 0;
        usual_version_ = version_.empty() ? 0 : version_.front();
    }

    /// Has the values at these pointers noted for every row from now on.
    void declare(std::shared_ptr<const std::vector<std::string>> pointers) {
        declared_slots_.clear();
        for (const std::string& pointer : *pointers)
            declared_slots_.push_back(table_.want(cat({layout_->each, pointer})));
        // The marker itself, or an object that holds it.
        declares_marker_ =
            std::any_of(pointers->begin(), pointers->end(), [this](const std::string& pointer) {
                const std::vector<std::string>& places = layout_->removed.at.places();
                return std::any_of(places.begin(), places.end(), [&](const std::string& place) {
                    return place == pointer || is_beneath(place, pointer);
                });
            });
        declared_ = std::move(pointers);
    }

    void begin(page_bytes& page) {
        page.declared = declared_;
        page.declares_marker = declares_marker_;
        removals_ = false;
        has_escapes_ = page.has_escapes;
    }

    /// Whether the rows that follow are tombstones, which may be their keys alone.
    void take_as_removals(bool removals) { removals_ = removals; }

    /// The element last read, before `each` is applied.
    [[nodiscard]] std::string_view item() const { return row_[0]; }

    /// As `row_table::fill`. Each stage is a loop of its own, since each needs most of the registers.
    PAGEWALK_NOINLINE token_ptr read(const grammar& json, token_ptr t, row_series series, std::size_t most,
                                     page_bytes& page) {
        token_ptr next = nullptr;
        try {
            next = table_.fill(json, t, series, most);
        } catch (const error&) { // A bad row before the bad JSON is told of first.
            next = table_.fill(json, t, series, 1);
        }
        const std::size_t first = page.ids.size();
        page.ids.resize(first + table_.rows());
        page.texts.resize(first + table_.rows());
        for (std::size_t i = 0; (i = read_usual_rows(page, first, i)) < table_.rows(); ++i) {
            row_ = table_.row(i);
            page.texts[first + i] = value_at(text_);
            read_identity(page, page.ids[first + i]);
        }
        row_ = table_.row(table_.rows() - 1);
        if (!declared_slots_.empty())
            note_declared(page);
        const std::string_view* text = page.texts.data() + first;
        for (row_id& id : std::span(page.ids).subspan(first))
            id.content = hash_bytes_inline(*text++) | 1U;
        return next;
    }

private:
    using slot = field_finder::slot;
    using slots = std::vector<slot>; // A field and its fallbacks.

    PAGEWALK_NOINLINE slots want(const field& where) {
        slots found;
        for (const std::string& place : where.places()) {
            require_pointer(place);
            found.push_back(table_.want(cat({layout_->each, place})));
        }
        return found;
    }

    /// Of the row in hand; nothing if it has none.
    [[nodiscard]] std::string_view value_at(slot place) const { return value_in(row_, place); }

    [[nodiscard]] PAGEWALK_ALWAYS_INLINE std::string_view value_in(const std::string_view* row,
                                                                   slot place) const {
        if (!row[place].empty()) [[likely]]
            return row[place];
        return table_.finder().search(row[0], place);
    }

    PAGEWALK_NOINLINE void note_declared(page_bytes& page) const {
        const std::size_t before = page.noted.size();
        page.noted.resize(before + (table_.rows() * declared_slots_.size()));
        std::string_view* out = page.noted.data() + before;
        for (std::size_t i = 0; i < table_.rows(); ++i) {
            const std::string_view* const row = table_.row(i);
            for (const slot place : declared_slots_)
                *out++ = value_in(row, place);
        }
    }

    /// The short way, for a key in one field and a timestamp in UTC, if any. It reads the table from row
    /// `from` on, and returns the first that is of another kind. The table begins at row `first` of the page.
    PAGEWALK_NOINLINE std::size_t read_usual_rows(page_bytes& page, std::size_t first, std::size_t from) {
        if (!has_usual_rows_)
            return from;
        const std::size_t columns = table_.finder().columns();
        const std::string_view* row = table_.row(from);
        std::string_view* text = page.texts.data() + first + from;
        row_id* id = page.ids.data() + first + from;
        for (const row_id* const end = page.ids.data() + page.ids.size(); id != end; ++id, row += columns) {
            if (!read_usual_key(row[usual_key_], *id) ||
                (usual_version_ != 0 && !read_usual_version(row[usual_version_], *id))) [[unlikely]]
                break;
            *text++ = row[text_]; // It was noted, since the key inside it was.
        }
        return static_cast<std::size_t>(id - page.ids.data()) - first;
    }

    PAGEWALK_ALWAYS_INLINE bool read_usual_key(std::string_view key, row_id& id) const {
        if (key.starts_with('"')) {
            key = {key.data() + 1, key.size() - 2};
            if (has_escapes_ && has_backslash(key)) [[unlikely]]
                return false;
        } else if (!is_number(key)) {
            return false;
        }
        id.key = key;
        return key.size() - 1 < max_key_;
    }

    PAGEWALK_ALWAYS_INLINE bool read_usual_version(std::string_view value, row_id& id) {
        instant time;
        if (!value.starts_with('"') || !times_.read({value.data() + 1, value.size() - 2}, time)) [[unlikely]]
            return false;
        id.version = time;
        return true;
    }

    PAGEWALK_NOINLINE void read_identity(page_bytes& page, row_id& id) {
        id = {};
        id.change = layout_->partial ? change::patch : change::upsert;
        if (removals_) {
            id.change = change::removal;
            if (!read_key(page, id))
                reject(page, id);
            return;
        }
        if (!read_key(page, id) || (!removed_.empty() && !read_removal(id)) ||
            (!version_.empty() && !read_version(page, id)))
            reject(page, id);
    }

    [[nodiscard]] PAGEWALK_NOINLINE std::string_view first_of(const slots& candidates) const {
        for (const slot each : candidates) {
            if (const std::string_view value = value_at(each); !value.empty() && value.front() != 'n')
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

    bool read_removal(row_id& id) {
        const std::optional<bool> removed = read_marker(layout_->removed, first_of(removed_));
        if (removed.value_or(false))
            id.change = change::removal;
        return removed.has_value() || bad_marker(id);
    }

    /// The first of the version's fields that has one. Servers write null, `false` or `""` for none.
    [[nodiscard]] std::string_view version_text() const {
        for (const slot each : version_) {
            const std::string_view value = value_at(each);
            if (!value.empty() && value != "null" && value != "false" && value != R"("")")
                return value;
        }
        return {};
    }

    bool read_version(const page_bytes& page, row_id& id) {
        const std::string_view value = version_text();
        if (value.empty())
            return layout_->version.keep_missing || id.change == change::removal || bad_version(value, id);
        if (quick_times_ && read_usual_version(value, id))
            return true;
        const std::string_view text = value.front() == '"' ? text_of(value, page).value_or(value) : value;
        if (layout_->version.kind == version_kind::integer) {
            if (const auto number = to_integer<std::int64_t>(text))
                id.version = *number;
        } else if (const auto time = try_instant(text, layout_->version.format)) {
            id.version = *time;
        }
        return id.version || bad_version(text, id);
    }

    /// Names a member that `pointer` misses only by case or spaces, as with a CSV's header.
    [[nodiscard]] PAGEWALK_COLD std::string near_name(std::string_view pointer) const {
        for (json_children member(value_at(text_)); member.next();) {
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
            const std::string_view value = value_at(key_[i].front());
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

    PAGEWALK_COLD bool bad_marker(const row_id& id) {
        problem_place_ = layout_->removed.at.places().front();
        problem_ = cat({"row \"", excerpt(id.key), "\": ", excerpt(first_of(removed_)),
                        " is neither true nor false; give `endpoint::removed` the text that it `equals`"});
        return false;
    }

    PAGEWALK_COLD bool bad_version(std::string_view text, const row_id& id) {
        const version_layout& layout = layout_->version;
        std::string why = "it is missing, null, false or empty; give a fallback field, or set `keep_missing`";
        if (!version_text().empty() && layout.kind == version_kind::integer)
            why = cat({"\"", excerpt(text), "\" is not a 64-bit integer"});
        else if (!version_text().empty())
            why = describe_time(text, layout.format);
        problem_place_ = layout.at.places().front();
        problem_ = cat({"row \"", excerpt(id.key), "\" has no usable version: ", why});
        return false;
    }

    PAGEWALK_COLD void reject(page_bytes& page, row_id& id) {
        const auto place = static_cast<std::size_t>(&id - page.ids.data());
        const std::string index =
            layout_->single || is_scattered(*layout_) ? std::string() : cat({"/", place});
        const std::string path = cat({layout_->rows, index, layout_->each, problem_place_});
        if (!set_aside_) {
            page.ids.resize(place + 1); // So that the caller finds it last.
            page.texts.resize(place + 1);
            fail_at(error_kind::bad_row, path, {problem_});
        }
        page.texts[place] = item();
        id = page.unusable_row(hash_bytes(item()) | 1U, cat({problem_, " at ", path}));
        if (key_.empty())
            id.key = {};
    }

    const row_layout* layout_;
    bool set_aside_;
    bool removals_ = false;
    bool has_escapes_ = false;
    row_table table_;
    const std::string_view* row_ = nullptr; // The row in hand, in `table_`.
    slot text_;
    std::vector<slots> key_;
    slots version_;
    slots removed_;
    slots declared_slots_;
    bool declares_marker_ = false;
    bool has_usual_rows_ = false;
    bool quick_times_ = false;
    slot usual_key_ = 0;
    slot usual_version_ = 0; // 0 if the rows have none.
    std::size_t max_key_ = layout_->max_key;
    std::shared_ptr<const std::vector<std::string>> declared_;
    std::string scratch_;
    std::string problem_;
    std::string_view problem_place_;
    utc_reader times_;
};

} // namespace pagewalk::detail
