// Defines what formats/csv.hpp declares.

#include <pagewalk/formats/detail/charset.hpp>
#include <pagewalk/json/detail/edit.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk {
namespace detail {

inline constexpr std::size_t most_csv_columns = 65'536;
// Each row repeats the names, so JSON can be any number of times as large as its CSV.
inline constexpr std::size_t most_csv_growth = 64;
inline constexpr std::size_t free_csv_growth = std::size_t{16} << 20U;

/// Steps through the records that are not blank.
class csv_records {
public:
    csv_records(std::string_view text, char separator) : text_(text), rest_(text), separator_(separator) {}

    bool next() {
        do {
            if (rest_.empty())
                return false;
            start_ = text_.size() - rest_.size();
            values.clear();
            for (bool more = true; more; rest_.remove_prefix(rest_.empty() ? 0 : 1)) {
                if (values.size() == most_csv_columns)
                    refuse(error_kind::limit, cat({"has more than ", most_csv_columns, " values"}));
                values.push_back(rest_.starts_with('"') ? take_quoted() : take_bare());
                more = rest_.starts_with(separator_);
            }
        } while (filled() == 0);
        return true;
    }

    [[nodiscard]] std::size_t filled() const {
        return static_cast<std::size_t>(std::count_if(
            values.begin(), values.end(), [](const std::string& each) { return !trimmed(each).empty(); }));
    }

    [[nodiscard]] bool holds(std::string_view value) const {
        return std::find(values.begin(), values.end(), value) != values.end();
    }

    [[noreturn]] void refuse(error_kind kind, std::string_view problem) const {
        const std::string_view before = text_.substr(0, start_);
        const char line_end = before.find('\n') == std::string_view::npos ? '\r' : '\n';
        fail(kind,
             {"line ", std::count(before.begin(), before.end(), line_end) + 1, " of the CSV ", problem});
    }

    /// Refuses the record if `text`, a part of it, holds a usual separator that is not ours.
    void refuse_other_separator(std::string_view text) const {
        for (const char other : {';', '\t', ',', '|'}) {
            if (other != separator_ && text.find(other) != std::string_view::npos)
                refuse(error_kind::bad_reply,
                       cat({"seems to have ", other == '\t' ? "a tab" : json_string({&other, 1}),
                            " between its values; make that the `separator`"}));
        }
    }

    std::vector<std::string> values;

private:
    [[nodiscard]] bool ends_value(char c) const { return c == separator_ || c == '\r' || c == '\n'; }

    std::string take_bare() {
        std::size_t length = 0;
        while (length < rest_.size() && !ends_value(rest_[length]))
            ++length;
        return std::string(std::exchange(rest_, rest_.substr(length)).substr(0, length));
    }

    std::string take_quoted() {
        std::string value;
        for (;; value += '"') {
            const std::size_t close = rest_.find('"', 1);
            if (close == std::string_view::npos)
                refuse(error_kind::bad_reply, "ends inside a quoted value");
            value += rest_.substr(1, close - 1);
            rest_.remove_prefix(close + 1);
            if (!rest_.starts_with('"'))
                break;
        }
        if (!rest_.empty() && !ends_value(rest_.front())) {
            refuse_other_separator(rest_.substr(0, 1));
            refuse(error_kind::bad_reply, "has text after a closing quote");
        }
        return value;
    }

    std::string_view text_;
    std::string_view rest_;
    std::size_t start_ = 0;
    char separator_;
};

/// Says why the first record, which lacks `column`, names no columns, if the lines after it show that.
inline void refuse_false_header(const csv_records& first, std::string_view column) {
    csv_records later = first;
    bool alone = true;
    for (int tries = 0; tries < 20 && later.next(); ++tries, alone = false) {
        if (later.holds(column) && later.filled() > first.filled())
            later.refuse(error_kind::bad_reply,
                         "names the columns, but a title or other lines stand above it");
    }
    if (first.values.size() == 1 && (!alone || first.values.front().find(column) != std::string::npos))
        first.refuse_other_separator(first.values.front());
    if (alone)
        fail(error_kind::bad_reply,
             {"the CSV has no record, and its first line does not name the `column` \"", column, "\""});
}

/// What stands before each column's value in a row. Empty for a second column with no name, as
/// spreadsheets leave at the right.
inline std::vector<std::string> csv_leads(const csv_records& header) {
    std::vector<std::string> leads;
    std::set<std::string_view> seen;
    for (const std::string& name : header.values) {
        const bool is_new = seen.insert(name).second;
        if (!is_new && !trimmed(name).empty())
            header.refuse(error_kind::bad_reply, cat({"names two columns \"", excerpt(name), "\""}));
        leads.push_back(is_new ? cat({leads.empty() ? "{" : ",", json_string(name), ":"}) : "");
    }
    return leads;
}

inline std::string csv_as_json(std::string_view text, char separator, std::string_view column,
                               std::size_t most_bytes) {
    csv_records record(text, separator);
    if (!record.next())
        return {};
    if (!record.holds(column))
        refuse_false_header(record, column);
    const std::vector<std::string> leads = csv_leads(record);
    std::string out = "[";
    while (record.next()) {
        if (record.values.size() != leads.size())
            record.refuse(error_kind::bad_reply, cat({"has ", record.values.size(),
                                                      " values, and its first line names ", leads.size()}));
        out += out.size() == 1 ? "" : ",";
        for (std::size_t i = 0; i < leads.size(); ++i) {
            if (!leads[i].empty())
                append_json_string(out += leads[i], record.values[i]);
            else if (!trimmed(record.values[i]).empty())
                record.refuse(error_kind::bad_reply,
                              cat({"has a value in column ", i + 1, ", which has no name"}));
        }
        out += '}';
        if (out.size() > most_bytes)
            fail(error_kind::limit,
                 {"as JSON, the CSV is larger than ", most_bytes, " bytes (`limits.body_bytes`)"});
        if (out.size() > free_csv_growth && out.size() / most_csv_growth > text.size())
            fail(error_kind::limit, {"the CSV's names are so long that as JSON it would be more than ",
                                     most_csv_growth, " times as large; ask for fewer rows a page"});
    }
    out += ']';
    return out;
}

} // namespace detail

body_decoder csv(char separator, std::string column) {
    if (separator == '"' || separator == '\r' || separator == '\n')
        detail::fail(error_kind::bad_setting, {"a quote or a line break cannot separate the values of CSV"});
    const auto decode = [separator, column = std::move(column)](
                            std::string_view body, std::string_view content_type, std::size_t most_bytes) {
        std::string room;
        const std::string_view text = detail::as_utf8(body, content_type, {}, room);
        // Errors come as JSON or HTML, and one line of either would pass for a list with no rows.
        const std::string_view start = detail::trimmed(text);
        if (start.starts_with('{') || start.starts_with('<') ||
            content_type.find("json") != std::string_view::npos)
            return std::string(text);
        return detail::csv_as_json(text, separator, column, most_bytes);
    };
    return {decode,
            {.accept = separator == '\t' ? "text/tab-separated-values, text/csv;q=0.9, */*;q=0.1"
                                         : "text/csv, */*;q=0.1",
             .open_ended = true}};
}

} // namespace pagewalk
