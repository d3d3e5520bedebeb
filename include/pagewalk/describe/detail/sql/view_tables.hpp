#pragma once

#include <pagewalk/describe/detail/sources.hpp>
#include <pagewalk/describe/detail/sql/text.hpp>
#include <pagewalk/store/detail/postgres_name.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail::describing {

/// Writes the `FROM` and `WHERE` of one list's view. `r` is its row and `s` the stream. `l0` is the stream's
/// link, `l1` the link of its parent's stream, and so on; `a1` is the parent's row.
class view_tables {
public:
    /// Both must outlive it.
    view_tables(const api_spec& all, const list_spec& list, sql_dialect dialect)
        : all_(&all), dialect_(dialect) {
        for (const list_spec* each = &list; each != nullptr; each = parent_of(all, *each))
            line_.push_back(each);
    }

    /// The SQL of the JSON that holds the column.
    std::string json_of(const column& wanted) {
        std::size_t level = 0;
        while (!wanted.of.empty() && line_[level]->name != wanted.of)
            ++level;
        if (!wanted.variable.empty()) {
            links_ = std::max(links_, level + 1);
            // PostgreSQL may cast before it has left out the links of other lists.
            return cat({"(CASE WHEN l", level, ".variables LIKE '{\"%' AND l", level, ".",
                        is("list", line_[level]->name), " THEN l", level, ".variables",
                        dialect_ == sql_dialect::postgres ? "::json" : "", " END)"});
        }
        links_ = std::max(links_, level);
        if (level > 0)
            ancestors_.insert(level);
        return level == 0 ? "r.body" : cat({"a", level, ".body"});
    }

    /// The columns that say whose each row is.
    [[nodiscard]] std::string owners() const {
        return cat({",\n       s.scope AS pagewalk_scope",
                    line_.size() > 1 ? ", l0.parent_key AS pagewalk_parent" : "",
                    line_[0]->variables.empty() ? "" : ", l0.variables AS pagewalk_variables"});
    }

    /// `more` follows the tables.
    [[nodiscard]] std::string sql(std::string_view more) const {
        std::string out = "\nFROM pagewalk_rows AS r JOIN pagewalk_streams AS s ON s.id = r.stream";
        if (is_linked(0))
            out += "\nJOIN pagewalk_links AS l0 ON l0.stream = s.id";
        for (std::size_t level = 1; level < links_; ++level)
            out += cat({"\nLEFT JOIN pagewalk_links AS l", level, " ON l", level, ".stream = l", level - 1,
                        ".parent AND l", level, ".id IN ", first_links(level)});
        for (const std::size_t level : ancestors_)
            out += cat({"\nLEFT JOIN pagewalk_rows AS a", level, " ON a", level, ".stream = l", level - 1,
                        ".parent AND a", level, ".key = l", level - 1, ".parent_key"});
        return cat(
            {out, more, "\nWHERE ", is_linked(0) ? "l0.id IN " + first_links(0) : "s.id IN " + streams(0)});
    }

private:
    /// A list at the top that takes no variables is known by its name, however it was stored.
    [[nodiscard]] bool is_linked(std::size_t level) const {
        return level + 1 < line_.size() || !line_[level]->variables.empty();
    }

    [[nodiscard]] std::string is(const char* name, std::string_view text) const {
        return cat({name, " = ", sql_text(text, dialect_)});
    }

    /// The same for a part of a stream's name.
    [[nodiscard]] std::string is_named(const char* part, std::string_view text) const {
        return is(part, dialect_ == sql_dialect::postgres ? postgres_name(text) : text);
    }

    /// Leaves out streams from before the list's variables, or the values of its `for_each`, were changed.
    [[nodiscard]] std::string variables_fit(const list_spec& list) const {
        const char* find = dialect_ == sql_dialect::postgres ? "strpos(variables, " : "instr(variables, ";
        const auto place_of = [&](const std::string& name) {
            return cat({find, sql_text(json_string(name) + ':', dialect_), ")"});
        };
        const std::string plain = cat(
            {"replace(variables, ", sql_text(R"(\")", dialect_), ", '')"}); // Without the quotes in values.
        std::string out = cat({" AND length(", plain, ") - length(replace(", plain, R"(, '":"', '')) = )",
                               3 * list.variables.size()});
        for (const std::string& name : list.variables)
            out += cat({" AND ", place_of(name), " > 0"});
        if (list.for_each.front().empty())
            return out;
        out += cat({" AND substr(variables, ", place_of(list.for_each.front().begin()->first), ") IN ("});
        for (const variable_values& own : list.for_each)
            out += cat({out.back() == '(' ? "" : ", ", sql_text(members_of(own).substr(1) + '}', dialect_)});
        return out + ')';
    }

    /// The links of the list at this level.
    [[nodiscard]] std::string links(std::size_t level) const {
        const std::string of_list =
            "FROM pagewalk_links WHERE " + is("list", line_[level]->name) + variables_fit(*line_[level]);
        if (level + 1 < line_.size())
            return cat({of_list, " AND parent IN ", streams(level + 1)});
        return cat({of_list, " AND parent = 0 AND stream IN (SELECT id FROM pagewalk_streams WHERE ",
                    is_named("api", all_->api.name()), ")"});
    }

    /// A stream that several parents share is shown once.
    [[nodiscard]] std::string first_links(std::size_t level) const {
        return cat({"(SELECT min(id) ", links(level), " GROUP BY stream)"});
    }

    [[nodiscard]] std::string streams(std::size_t level) const {
        if (is_linked(level))
            return cat({"(SELECT stream ", links(level), ")"});
        const stream_id stream = source_of(*all_, *line_[level], {}, {}).stream();
        return cat({"(SELECT id FROM pagewalk_streams WHERE ", is_named("api", stream.api), " AND ",
                    is_named("resource", stream.resource), " AND ", is_named("filter", stream.filter), ")"});
    }

    const api_spec* all_;
    sql_dialect dialect_;
    std::vector<const list_spec*> line_; // The list, and then its ancestors.
    std::size_t links_ = 1;
    std::set<std::size_t> ancestors_;
};

} // namespace pagewalk::detail::describing
