#pragma once

// Holds the reading of rows by their shape against the grammar's, for a property test and a fuzz target.

#include <pagewalk/json/detail/row_table.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace check {

class shape_trial {
public:
    /// `rows` is an array's inside, or else JSON Lines. Returns what the two disagree on, or null.
    const char* run(std::string_view rows, bool in_array) {
        text_ = std::string(rows) + std::string(pagewalk::detail::json_padding, '\0');
        const std::string_view text(text_.data(), rows.size());
        token_ptr first = nullptr;
        if (!refusal([&] { first = index_.find_tokens(text); }).empty())
            return nullptr;
        const grammar json(text, first);
        const row_series series{depth, in_array};
        pagewalk::detail::row_table table;
        for (const std::string_view pointer :
             {"/id", "/a", "/a/b", "/a/id/b", "/c/0", "/a name of more than 16 bytes"})
            table.want(pointer);
        const reading right = by_grammar(json, first, series, table.finder());
        refused += right.refusal.empty() ? 0U : 1U;
        for (const row_series with :
             {series, row_series{2, in_array}}) { // A shape may be too deep for a later list.
            if (const char* problem = try_shapes(json, with, table.finder(), right,
                                                 by_grammar(json, first, with, table.finder())))
                return problem;
        }
        return try_table(json, first, series, table, right);
    }

    std::uint64_t fits = 0;
    std::uint64_t misfits = 0;
    std::uint64_t fits_in_tables = 0;
    std::uint64_t refused = 0;

private:
    using grammar = pagewalk::detail::grammar;
    using row_series = pagewalk::detail::row_series;
    using token_ptr = pagewalk::detail::token_ptr;
    using field_finder = pagewalk::detail::field_finder;
    using values = std::vector<std::string_view>;

    static constexpr std::size_t depth = 6;

    struct reading {
        std::vector<token_ptr> begins; ///< With that of a row that was refused.
        std::vector<token_ptr> ends;
        std::vector<values> rows;
        std::string refusal;
    };

    template <class Work>
    static std::string refusal(Work work) {
        try {
            work();
            return "";
        } catch (const pagewalk::error& problem) {
            return problem.what();
        }
    }

    /// The same bytes, and not only equal ones.
    static bool same(const values& right, const std::string_view* found) {
        return std::equal(right.begin(), right.end(), found, [](std::string_view a, std::string_view b) {
            return a.data() == b.data() && a.size() == b.size();
        });
    }

    static reading by_grammar(const grammar& json, token_ptr t, row_series series,
                              const field_finder& finder) {
        reading made;
        made.refusal = refusal([&] {
            for (; t != nullptr; t = series.next(json, made.ends.back())) {
                values row(finder.columns());
                made.begins.push_back(t);
                made.ends.push_back(finder.read(json, t, series.room, row.data()));
                made.rows.push_back(row);
            }
        });
        return made;
    }

    /// The shapes of the first rows, each on every row, whether or not it would pay.
    const char* try_shapes(const grammar& json, row_series series, const field_finder& finder,
                           const reading& models, const reading& right) {
        pagewalk::detail::learned_shape shape;
        for (std::size_t model = 0; model < std::min<std::size_t>(models.rows.size(), 2); ++model) {
            if (!shape.learn(json, models.begins[model], models.rows[model]))
                continue;
            for (std::size_t i = 0; i < right.begins.size(); ++i) {
                values found(finder.columns());
                std::string_view* row = found.data();
                token_ptr end = nullptr;
                const std::string why = refusal([&] {
                    end = shape.read(json, right.begins[i], series, finder, row, row + found.size());
                });
                const bool is_good = i < right.rows.size();
                ++(end != nullptr ? fits : misfits);
                if (!why.empty() && (is_good || why != right.refusal))
                    return "a shape refuses only what the grammar does, and in its words";
                if (end != nullptr &&
                    (!is_good || end != right.ends[i] || !same(right.rows[i], found.data())))
                    return "a row that fits is valid, and has the grammar's values";
                if (end == nullptr && is_good && i == model)
                    return "a row fits its own shape";
            }
        }
        return nullptr;
    }

    const char* try_table(const grammar& json, token_ptr t, row_series series,
                          pagewalk::detail::row_table& table, const reading& right) {
        std::size_t count = 0;
        bool agrees = true;
        const std::string why = refusal([&] {
            while (t != nullptr && agrees) {
                const token_ptr end = table.fill(json, t, series, 1 + (count * 7 % 40));
                for (std::size_t i = 0; i < table.rows(); ++i, ++count)
                    agrees = agrees && count < right.rows.size() && same(right.rows[count], table.row(i));
                agrees = agrees && end == right.ends[count - 1];
                t = series.next(json, end);
            }
        });
        fits_in_tables += table.fitted();
        if (!agrees || (why.empty() && count != right.rows.size()))
            return "a table has the grammar's rows";
        return why == right.refusal ? nullptr : "a table refuses just what the grammar does";
    }

    pagewalk::detail::token_index index_;
    std::string text_;
};

} // namespace check
