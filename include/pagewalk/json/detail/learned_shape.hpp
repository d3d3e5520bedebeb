#pragma once

// The rows of a list mostly have the same members in the same order. A shape holds, from one row that the
// grammar has checked, each member's lead: its text from the `{` or `,` before it up to its value.
//
// Invariant: a lead begins at a token, outside any string, so equal bytes there are the same three tokens,
// which are valid and give the same name. A value that begins with a quote is one token, an object may have a
// shape of its own, and the grammar judges all others. The shape refuses nothing: a row that does not fit is
// left to the grammar whole.

#include <pagewalk/json/detail/equal_bytes.hpp>
#include <pagewalk/json/detail/field_finder.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

class learned_shape {
public:
    /// Takes the shape of the row at `t`, in which a finder has noted `values`. Returns whether it has one.
    PAGEWALK_COLD bool learn(const grammar& json, token_ptr t, std::span<const std::string_view> values) {
        steps_.clear();
        return learn_object(json, t, most_levels, values);
    }

    /// Does what `finder.read` does, for the row at `t` and those that follow it, until `row` reaches `end`
    /// or a row does not fit. Moves `row` past those that did, and returns the token after the last of them,
    /// or null. A misfit leaves in `row` only values that the finder would note too. It must have learned a
    /// shape from this finder's notes.
    PAGEWALK_NOINLINE token_ptr read(const grammar& json, token_ptr t, row_series series,
                                     const field_finder& finder, row_values& row,
                                     const std::string_view* end) const {
        const step* const first = steps_.data();
        const std::size_t columns = finder.columns();
        token_ptr after = nullptr;
        row_values values = row;
        while (const token_ptr next = replay(json, t, series.room, first, finder, values)) {
            values[0] = {json.at(t), json.at(next - 1) + 1};
            values += columns;
            after = next;
            t = series.next(json, next);
            if (values == end || t == nullptr)
                break;
        }
        row = values;
        return after;
    }

private:
    static constexpr std::size_t width = 16;
    static constexpr std::size_t most_steps = 1024;
    static constexpr unsigned most_levels = 4;

    /// The end of a lead, or `width` bytes of one that goes on in the next step.
    struct alignas(width) step {
        std::array<char, width> text{}; // With a quote after the lead's end.
        std::uint32_t quote = 0;        // The bit of that byte, and 0 if the lead goes on.
        std::uint32_t beyond = 0;       // All the bits above it.
        std::uint32_t column = 0;       // Where its value is noted; 0 for nowhere.
        std::uint16_t inner = 0;        // How far on the steps of its value begin, if that was an object.
        bool last = false;              // Of its object.

        /// All 32 bits if the lead ends here and a quote follows, and the low 16 if it fits and goes on.
        [[nodiscard]] PAGEWALK_ALWAYS_INLINE std::uint32_t compare(const char* bytes) const {
            return equal_bytes(bytes, text.data()) | beyond;
        }
    };

    /// The token after the object at `t`, or null if it does not fit.
    PAGEWALK_ALWAYS_INLINE static token_ptr replay(const grammar& json, token_ptr t, std::size_t room,
                                                   const step* at, const field_finder& finder,
                                                   row_values values) {
        if (room == 0) [[unlikely]]
            return nullptr;
        for (;; ++at) {
            const char* lead = json.at(t);
            std::uint32_t same = at->compare(lead);
            const token_ptr value = t + 3;
            t = value + 1;
            if (same != UINT32_MAX) {
                while (same == 0xFFFF)
                    same = (++at)->compare(lead += width);
                if ((same | at->quote) != UINT32_MAX) [[unlikely]]
                    return nullptr;
                if (*json.at(value) != '{') [[likely]]
                    t = json.value(value, room - 1);
                else if (t = inner_object(json, value, room - 1, at, finder, values); t == nullptr)
                    return nullptr;
            }
            if (at->column != 0)
                values[at->column] = json.span(value, t);
            if (at->last) [[unlikely]]
                return *json.at(t) == '}' ? t + 1 : nullptr;
        }
    }

    PAGEWALK_NOINLINE static token_ptr inner_object(const grammar& json, token_ptr t, std::size_t room,
                                                    const step* member, const field_finder& finder,
                                                    row_values values) {
        if (member->inner != 0)
            return replay(json, t, room, member + member->inner, finder, values);
        return member->column != 0 ? finder.read_inside(json, t, room, member->column, values)
                                   : json.skip(t, room);
    }

    /// Appends the steps of the value at `t`, and then those of the objects up to `levels` inside it. Adds
    /// none, and returns false, unless it is an object with members, and there is room for them.
    bool learn_object(const grammar& json, token_ptr t, unsigned levels,
                      std::span<const std::string_view> values) {
        if (*json.at(t) != '{' || *json.at(t + 1) == '}')
            return false;
        const auto next_member = [&json](token_ptr lead) { return json.skip(lead + 3, SIZE_MAX); };
        const std::size_t first = steps_.size();
        for (token_ptr lead = t; *json.at(lead) != '}'; lead = next_member(lead)) {
            if (!add_lead({json.at(lead), json.at(lead + 3)})) {
                steps_.resize(first);
                return false;
            }
            for (std::uint32_t column = 1; column < values.size(); ++column) {
                if (values[column].data() == json.at(lead + 3))
                    steps_.back().column = column;
            }
        }
        steps_.back().last = true;
        std::size_t member = first;
        for (token_ptr lead = t; levels > 0 && *json.at(lead) != '}'; lead = next_member(lead), ++member) {
            while (steps_[member].quote == 0)
                ++member;
            const std::size_t inner = steps_.size();
            if (learn_object(json, lead + 3, levels - 1, values))
                steps_[member].inner = static_cast<std::uint16_t>(inner - member);
        }
        return true;
    }

    bool add_lead(std::string_view text) {
        if (steps_.size() + (text.size() / width) >= most_steps)
            return false;
        for (std::size_t done = 0; done <= text.size(); done += width)
            text.copy(steps_.emplace_back().text.data(), width, done);
        step& end = steps_.back();
        end.text[text.size() % width] = '"';
        end.quote = 1U << (text.size() % width);
        end.beyond = ~(end.quote | (end.quote - 1));
        return true;
    }

    std::vector<step> steps_;
};

} // namespace pagewalk::detail
