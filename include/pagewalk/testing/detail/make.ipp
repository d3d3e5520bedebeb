// Defines what testing/make.hpp declares.

#include <pagewalk/http/detail/secrets.hpp>
#include <pagewalk/http/settings.hpp>
#include <pagewalk/json/detail/page_parser.hpp>

namespace pagewalk {

namespace detail {

inline row_layout default_layout(const key_fields& key) {
    return {.key = key, .max_depth = limits().depth, .max_key = limits().key_bytes};
}

/// A reply, and all that it points into.
struct held_reply {
    held_reply(response&& given, std::string&& rows, std::string&& asked)
        : answer(std::move(given)),
          url(std::move(asked)),
          seen(access::make<reply>(
              reply_state{answer.status, answer.headers, url, {}, hidden, parse(std::move(rows))})) {}

    parsed_body parse(std::string&& rows) {
        row_layout layout = default_layout({});
        layout.rows = std::move(rows);
        page.body = answer.body;
        return page.body.empty() ? parsed_body() : page_parser(layout, false).parse(page);
    }

    response answer;
    std::string url;
    secrets hidden;
    page_bytes page;
    reply seen;
};

} // namespace detail

owned_row testing::make_row(std::string_view json, const key_fields& key, version changed) {
    detail::row_layout layout = detail::default_layout(key);
    layout.single = true;
    detail::page_bytes page;
    page.body = json;
    const detail::parsed_body body = detail::page_parser(layout, false).parse(page);
    if (page.ids.empty())
        detail::fail(error_kind::bad_row, {"expected an object, found ", detail::type_name(body.rows)});
    page.ids.front().version = changed;
    return detail::access::make<row>(detail::row_place{&page, 0}).own();
}

std::shared_ptr<const reply> testing::make_reply(response answer, std::string rows, std::string url) {
    const auto held =
        std::make_shared<detail::held_reply>(std::move(answer), std::move(rows), std::move(url));
    return {held, &held->seen};
}

} // namespace pagewalk
