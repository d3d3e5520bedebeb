// Defines `login`.

#include <pagewalk/http/detail/form.hpp>
#include <pagewalk/http/detail/token_call.hpp>

#include <utility>

namespace pagewalk {
namespace detail {

inline std::string cookies_in(const headers& lines) {
    std::string cookies;
    for (const name_value& line : lines) {
        if (std::string_view value = line.value; equal_ignoring_case(line.name, "Set-Cookie"))
            cookies += cat({cookies.empty() ? "" : "; ", trimmed(take_until(value, ';'))});
    }
    return cookies;
}

inline pass log_in(const any_transport& http, const login_settings& settings, const request& needing) {
    pass made;
    request question = token_call::post(settings.url, needing);
    question.body = settings.body;
    for (const name_value& line : settings.headers) {
        question.headers.set(line.name, line.value);
        if (secrets::sounds_secret(line.name))
            made.sources.insert(made.sources.end(),
                                {line.value, line.value.substr(line.value.rfind(' ') + 1)});
    }
    for (std::string_view rest = url_parts(settings.url).query.value_or(""); !rest.empty();) {
        const std::string_view pair = take_until(rest, '&');
        made.sources.push_back(percent_decoded(pair.substr(pair.find('=') + 1)));
    }
    for (const placed_secret& each : settings.secrets)
        each.where.write(question, made.sources.emplace_back(each.value.text()));
    if (!question.body.empty() && !question.headers.find("Content-Type"))
        question.headers.add("Content-Type", settings.form ? form_type : "application/json");
    if (settings.form)
        question.body = form_of(question.body);
    require_sendable(question.headers);

    const token_call call(http, question, made.sources);
    if (equal_ignoring_case(settings.token.places().front(), "Set-Cookie")) {
        made.text = cookies_in(call.answer().headers);
        for (std::string_view rest = made.text; !rest.empty();) {
            const std::string_view cookie = take_until(rest, ';');
            made.sources.emplace_back(cookie.substr(cookie.find('=') + 1));
        }
    } else {
        made.text = call.text(settings.token);
    }
    // A page that logs in often answers with a redirect.
    if (made.text.empty() || call.answer().status >= 400)
        throw call.refusal(settings.token);
    return made;
}

} // namespace detail

auth login(any_transport http, login_settings settings) {
    detail::require_sign_in_url(settings.url, "the login's URL");
    if (!settings.token)
        detail::fail(error_kind::bad_setting, {"the login's `token` names no field"});
    const param where = settings.where;
    return detail::renewed_by(
        where, [http = std::move(http), settings = std::move(settings)](const request& needing) {
            return detail::log_in(http, settings, needing);
        });
}

} // namespace pagewalk
