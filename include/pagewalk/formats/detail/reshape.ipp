// Defines what formats/reshape.hpp declares.

#include <pagewalk/json/detail/edit.hpp>
#include <pagewalk/json/detail/page_parser.hpp>

#include <string_view>
#include <utility>

namespace pagewalk {
namespace detail {

/// A decoder that replaces an object at `rows` by `as_array(object)`.
template <class AsArray>
body_decoder reshaping(std::string rows, const AsArray& as_array) {
    require_pointer(rows);
    return [rows = std::move(rows), as_array](std::string_view body, std::string_view /*content_type*/) {
        // Checked first, or rebuilding a body that was cut short could make it whole.
        const row_layout layout{.max_depth = 1024};
        page_bytes bytes;
        bytes.body = body;
        const std::string_view document = page_parser(layout, false).check(bytes).document;
        const std::string_view object = find_value(document, rows);
        return object.starts_with('{') ? detail::spliced(document, object, as_array(object))
                                       : std::string(document);
    };
}

} // namespace detail

body_decoder keyed_rows(std::string rows, std::string member) {
    return detail::reshaping(std::move(rows), [member = std::move(member)](std::string_view object) {
        std::string array = "[";
        for (detail::json_children each(object); each.next();) {
            if (!each.value.starts_with('{'))
                return std::string(object); // It holds no rows, and may be an error's body.
            array += array.size() == 1 ? "" : ",";
            if (detail::find_child(each.value, member).empty())
                array += detail::with_member(each.value, detail::json_string(member), each.name);
            else
                array += each.value;
        }
        return array + ']';
    });
}

body_decoder lone_row(std::string rows) {
    return detail::reshaping(std::move(rows), [](std::string_view object) {
        return detail::cat({"[", detail::json_children(object).next() ? object : "", "]"});
    });
}

} // namespace pagewalk
