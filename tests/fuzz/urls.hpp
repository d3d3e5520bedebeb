#pragma once

#include "require.hpp"

#include <pagewalk/http/detail/link.hpp>
#include <pagewalk/http/url.hpp>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include <curl/curl.h>

namespace fuzz {

/// Where libcurl's URL parser says that `url` leads. Nothing is sent.
inline std::string origin_by_curl(const std::string& url) {
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
    if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK)
        return {};
    const auto part = [&parsed](CURLUPart which) {
        char* text = nullptr;
        curl_url_get(parsed.get(), which, &text, CURLU_DEFAULT_PORT);
        const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
        return pagewalk::detail::lowered(text != nullptr ? text : "");
    };
    return part(CURLUPART_SCHEME) + "://" + part(CURLUPART_HOST) + ":" + part(CURLUPART_PORT);
}

inline void url(std::string_view input) {
    using namespace pagewalk::detail;
    const std::string base = "https://api.example/v9/rows?n=2";
    const std::string home = "https://api.example:443";
    const std::string next = resolve_url(base, input);
    require(std::all_of(next.begin(), next.end(), [](char c) { return c > ' ' && c < '\x7f' && c != '\\'; }),
            "a resolved URL is printable ASCII");
    if (!origin_of(next).empty())
        require(resolve_url(base, next) == next, "resolving twice changes nothing");
    if (origin_of(next) == home) {
        const std::string theirs = origin_by_curl(next);
        require(theirs.empty() || theirs == home, "libcurl agrees that a link stays at home");
    }

    const std::string asked = with_query(base, "t", input);
    require(asked.starts_with(base + "&t=") && percent_decoded(asked.substr(base.size() + 3)) == input,
            "a query value survives");
    require(with_query(asked, "t", std::nullopt) == base, "and adds just one parameter");
    require(origin_of(with_query(next, "t", "1")) == origin_of(next), "a parameter moves no origin");
    require(origin_of(join_url(base, input)) == home, "no path leaves the origin");
    if (!input.empty()) {
        const std::string item = join_url("https://api.example/v9", pagewalk::path("rows", input));
        const std::string_view segment = std::string_view(item).substr(item.rfind('/') + 1);
        require(resolve_url(base, item) == cat({"https://api.example/v9/rows/", segment}) &&
                    percent_decoded(segment) == input,
                "an id stays one segment");
    }
}

inline void link(std::string_view input) {
    using namespace pagewalk::detail;
    std::optional<std::string> next;
    const auto refused = refusal([&] { next = find_link(input, "next"); });
    require(!refused || refused == pagewalk::error_kind::bad_reply, "a refusal is a bad_reply");
    if (next)
        require(input.find(cat({"<", *next, ">"})) != std::string_view::npos, "the target is in the header");
    if (!refused) {
        require(find_link(cat({input, ", </z>; rel=next"}), "next") == next.value_or("/z"),
                "a header hides no link that follows it");
    }

    std::string title;
    for (const char c : input)
        title += cat({c == '"' || c == '\\' ? "\\" : "", std::string_view(&c, 1)});
    const std::string target = legal_url(input);
    require(find_link(cat({"</a>; title=\"", title, "\"; rel=prev, <", target, ">; rel=\"last next\""}),
                      "next") == target,
            "no title or target confuses the parser");
}

} // namespace fuzz
