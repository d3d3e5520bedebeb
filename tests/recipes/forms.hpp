#pragma once

#include "support/check.hpp"

#include <pagewalk/describe/description.hpp>

#include <fstream>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

// Runs one test on a recipe in both of its forms, against a server that answers by what it is asked.
namespace recipe_forms {

using namespace check;

/// A request gets the response of the last rule whose text is in its URL or body. A rule's responses are
/// given in turn, and the last one again and again.
class site {
public:
    site& on(std::string text, std::vector<pagewalk::response> responses) {
        rules_.insert(rules_.begin(), {std::move(text), std::move(responses)});
        return *this;
    }
    site& on(std::string text, const std::string& body) { return on(std::move(text), std::vector{ok(body)}); }

    pagewalk::response operator()(const pagewalk::request& question) {
        requests.push_back(question);
        for (rule& each : rules_) {
            if (contains(question.url + question.body, each.text))
                return each.responses.at(std::min(each.used++, each.responses.size() - 1));
        }
        throw std::logic_error("no rule answers " + question.url);
    }

    /// Whether a request's URL was this one, below the base URL.
    [[nodiscard]] bool saw(const std::string& url) const {
        return std::ranges::any_of(
            requests, [&url](const pagewalk::request& each) { return each.url == base_url + url; });
    }

    std::vector<pagewalk::request> requests;

private:
    struct rule {
        std::string text;
        std::vector<pagewalk::response> responses;
        std::size_t used = 0;
    };

    std::vector<rule> rules_; // The last one added comes first.
};

/// A file of examples/descriptions, for the base URL of the tests. Every secret is `sesame`.
inline pagewalk::description described(const std::string& name, const pagewalk::any_transport& http) {
    std::ifstream file("../examples/descriptions/" + name + ".json");
    return {std::string(std::istreambuf_iterator<char>(file), {}),
            http,
            {.environment = [](const std::string&) { return "sesame"; },
             .amend = [](pagewalk::api_settings& api) { api.base_url = base_url; }}};
}

/// One of two equal sources: a test case that calls this, once, is run for each.
inline pagewalk::http_source either(const pagewalk::http_source& in_code,
                                    const pagewalk::http_source& in_file) {
    const pagewalk::http_source* chosen = &in_code;
    SUBCASE("in C++") {
        CHECK(in_code.stream().resource == in_file.stream().resource);
    }
    SUBCASE("as a description") {
        chosen = &in_file;
    }
    return *chosen;
}

} // namespace recipe_forms
