#pragma once

#include <pagewalk/json/detail/other_formats.hpp>
#include <pagewalk/json/detail/row_reader.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk::detail {

/// Checks a whole body and reads its rows, in one pass over its tokens.
class page_parser {
public:
    /// `layout` must outlive the parser.
    page_parser(const row_layout& layout, bool set_aside, std::size_t most_rows = SIZE_MAX)
        : layout_(&layout), most_rows_(most_rows), reader_(layout, set_aside) {
        require_pointer(layout.rows);
    }

    row_reader& reader() { return reader_; }

    /// Reads `page.body`. Throws `error_kind::bad_reply`, `bad_row` or `limit`.
    parsed_body parse(page_bytes& page) { return run(page, true); }

    /// Only checks that `page.body` is one JSON document.
    parsed_body check(page_bytes& page) { return run(page, false); }

private:
    PAGEWALK_NOINLINE parsed_body run(page_bytes& page, bool with_rows) {
        try {
            return read_body(page, with_rows);
        } catch (const std::bad_alloc&) {
            fail(error_kind::limit, {"there is no memory to read a body of ", page.body.size(), " bytes"});
        }
    }

    parsed_body read_body(page_bytes& page, bool with_rows) {
        const std::size_t size = page.body.size();
        page.body.append(json_padding, '\0');
        page.has_escapes = false;
        page_ = &page;
        found_ = {};

        std::string_view text(page.body.data(), size);
        text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
        const bool lines = with_rows && layout_->json_lines;
        if (trimmed(text).empty() && lines)
            return found_;
        refuse_other_formats(text);
        const token_ptr first = index_.find_tokens(text);
        grammar json(text, first);
        if (json.check_escapes())
            page.make_room_to_decode();
        reader_.begin(page);
        if (lines) {
            read_rows(json, first, {layout_->max_depth, false});
            note_last_item();
            return found_;
        }
        if (with_rows && is_scattered(*layout_))
            return gather(json, first);
        const token_ptr end = with_rows ? descend(json, first, layout_->max_depth, layout_->rows)
                                        : json.skip(first, layout_->max_depth);
        if (!json.at_end(end))
            json.refuse(end, "the end");
        found_.document = json.span(first, end);
        return found_;
    }

    /// Checks the value at `t`, and reads the rows that stand at `pointer` inside it.
    token_ptr descend(const grammar& json, token_ptr t, std::size_t room, std::string_view pointer) {
        if (pointer.empty())
            return rows(json, t, room);
        const std::string name = take_pointer_name(pointer);
        if (*json.at(t) == '{') {
            return json.object(t, room, [&](token_ptr member, std::size_t left) {
                return has_name(json.span(member, member + 1), name)
                           ? descend(json, member + 2, left, pointer)
                           : json.skip(member + 2, left);
            });
        }
        if (*json.at(t) != '[')
            return json.skip(t, room);
        std::size_t index = 0;
        return json.array(t, room, [&](token_ptr element, std::size_t left) {
            return to_integer<std::size_t>(name) == index++ ? descend(json, element, left, pointer)
                                                            : json.skip(element, left);
        });
    }

    /// Reads each array in the layout's order. `found_.rows` is what stands in place of the first that is not
    /// there, or else an array.
    PAGEWALK_NOINLINE parsed_body gather(const grammar& json, token_ptr first) {
        const token_ptr end = json.skip(first, layout_->max_depth);
        if (!json.at_end(end))
            json.refuse(end, "the end");
        found_.document = json.span(first, end);
        const auto read_all = [&](const std::string& pointer, bool removals) {
            const auto take = [&](token_ptr t) {
                const std::string_view value =
                    t == nullptr ? "" : json.span(t, json.skip(t, layout_->max_depth));
                if (value.starts_with('[')) {
                    reader_.take_as_removals(removals);
                    row_array(json, t, layout_->max_depth);
                    found_.rows = found_.lacking.empty() ? value : found_.rows;
                } else if (found_.lacking.empty() &&
                           !(layout_->rows_optional && (value.empty() || value == "null"))) {
                    found_.lacking = pointer;
                    found_.rows = value;
                }
            };
            each_at(json, first, pointer, take);
        };
        read_all(layout_->rows, false);
        for (const std::string& pointer : layout_->more_rows)
            read_all(pointer, false);
        note_last_item();
        if (!layout_->removed_rows.empty())
            read_all(layout_->removed_rows, true);
        return found_;
    }

    /// Calls `take` with each checked value at `pointer`, and with null wherever the way ends short of one.
    template <class Take>
    void each_at(const grammar& json, token_ptr t, std::string_view pointer, const Take& take) {
        if (pointer.empty())
            return take(t);
        const std::string name = take_pointer_name(pointer);
        const bool is_object = *json.at(t) == '{';
        if (!is_object && *json.at(t) != '[')
            return take(name == "*" ? t : nullptr);
        std::size_t index = 0;
        bool found = name == "*";
        const auto visit = [&](token_ptr child, std::size_t left) {
            const token_ptr value = is_object ? child + 2 : child;
            if (name == "*" || (is_object ? has_name(json.span(child, child + 1), name)
                                          : to_integer<std::size_t>(name) == index)) {
                found = true;
                each_at(json, value, pointer, take);
            }
            ++index;
            return json.skip(value, left);
        };
        is_object ? json.object(t, layout_->max_depth, visit) : json.array(t, layout_->max_depth, visit);
        if (!found)
            take(nullptr);
        else if (index == 0 && found_.rows.empty() && found_.lacking.empty())
            found_.rows = "[]"; // No groups hold no rows.
    }

    token_ptr rows(const grammar& json, token_ptr t, std::size_t room) {
        if (!found_.rows.empty())
            fail_at(error_kind::bad_reply, layout_->rows, {"the body has two members of this name"});
        token_ptr next = nullptr;
        if (layout_->single && *json.at(t) == '{')
            next = read_some(json, t, {room, true}, 1);
        else if (!layout_->single && *json.at(t) == '[')
            next = row_array(json, t, room);
        else
            next = json.skip(t, room);
        found_.rows = json.span(t, next);
        note_last_item();
        return next;
    }

    void note_last_item() { found_.last_item = page_->ids.empty() ? std::string_view() : reader_.item(); }

    token_ptr row_array(const grammar& json, token_ptr t, std::size_t room) {
        return json.array(
            t, room, [&](token_ptr first, std::size_t left) { return read_rows(json, first, {left, true}); });
    }

    /// The row at `t` and those that follow it.
    PAGEWALK_NOINLINE token_ptr read_rows(const grammar& json, token_ptr t, row_series series) {
        for (;;) {
            const token_ptr after = read_some(json, t, series, SIZE_MAX);
            if (t = series.next(json, after); t == nullptr)
                return after;
        }
    }

    token_ptr read_some(const grammar& json, token_ptr t, row_series series, std::size_t most) {
        if (page_->ids.size() >= most_rows_)
            fail(error_kind::limit, {"the reply holds more than ", most_rows_, " rows (`limits.rows`)"});
        return reader_.read(json, t, series, std::min(most, most_rows_ - page_->ids.size()), *page_);
    }

    const row_layout* layout_;
    std::size_t most_rows_;
    row_reader reader_;
    token_index index_;
    page_bytes* page_ = nullptr;
    parsed_body found_;
};

} // namespace pagewalk::detail
