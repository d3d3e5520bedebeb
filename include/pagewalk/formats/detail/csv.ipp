// Defines what formats/csv.hpp declares.

#include <pagewalk/json/detail/edit.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk {
namespace detail {

/// Takes one value off `rest`, and leaves what ends it.
inline std::string take_csv_value(std::string_view& rest, char separator) {
    const std::array<char, 3> ends{separator, '\r', '\n'};
    if (!rest.starts_with('"')) {
        const std::string_view bare = rest.substr(0, rest.find_first_of(ends.data(), 0, ends.size()));
        rest.remove_prefix(bare.size());
        return std::string(bare);
    }
    std::string value;
    for (;; value += '"') {
        const std::size_t close = rest.find('"', 1);
        if (close == std::string_view::npos)
            fail(error_kind::bad_reply, {"the CSV ends inside a quoted value"});
        value += rest.substr(1, close - 1);
        rest.remove_prefix(close + 1);
        if (!rest.starts_with('"'))
            break;
    }
    if (!rest.empty() && std::find(ends.begin(), ends.end(), rest.front()) == ends.end())
        fail(error_kind::bad_reply, {"the CSV has text after a closing quote"});
    return value;
}

/// The values of the next record, as JSON strings. Empty at the end. Blank lines are no records.
inline std::vector<std::string> take_csv_record(std::string_view& rest, char separator) {
    rest.remove_prefix(std::min(rest.find_first_not_of("\r\n"), rest.size()));
    std::vector<std::string> values;
    for (bool more = !rest.empty(); more; rest.remove_prefix(more ? 1 : 0)) {
        values.push_back(json_string(take_csv_value(rest, separator)));
        more = rest.starts_with(separator);
    }
    return values;
}

} // namespace detail

body_decoder csv(char separator, std::string column) {
    if (separator == '"' || separator == '\r' || separator == '\n')
        detail::fail(error_kind::bad_setting, {"a quote or a line break cannot separate the values of CSV"});
    return [separator, column = std::move(column)](std::string_view body, std::string_view content_type) {
        // Errors come as JSON or HTML, and one line of either would pass for a list with no rows.
        const std::string_view start = detail::trimmed(body);
        if (start.starts_with('{') || start.starts_with('<') ||
            content_type.find("json") != std::string_view::npos)
            return std::string(body);
        body.remove_prefix(body.starts_with("\xEF\xBB\xBF") ? 3 : 0);
        const std::vector<std::string> names = detail::take_csv_record(body, separator);
        if (detail::trimmed(body).empty() &&
            std::find(names.begin(), names.end(), detail::json_string(column)) == names.end())
            detail::fail(error_kind::bad_reply,
                         {"the CSV has no record, and its first line does not name the "
                          "`column` \"",
                          column, "\""});
        std::string out = "[";
        for (std::size_t number = 1;; ++number) {
            const std::vector<std::string> values = detail::take_csv_record(body, separator);
            if (values.empty())
                return out + ']';
            if (values.size() != names.size())
                detail::fail(error_kind::bad_reply, {"record ", number, " of the CSV has ", values.size(),
                                                     " values, and its first line names ", names.size()});
            out += number == 1 ? "{" : ",{";
            for (std::size_t i = 0; i < names.size(); ++i)
                out.append(names[i]).append(":").append(values[i]).append(i + 1 < names.size() ? "," : "}");
        }
    };
}

} // namespace pagewalk
