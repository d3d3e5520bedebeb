// The verbs that hold a description against its server: `check` and `describe`.

#include "console.hpp"
#include "described.hpp"
#include "text.hpp"
#include "verbs.hpp"

#include <pagewalk/describe/draft.hpp>
#include <pagewalk/http/curl.hpp>

#include <algorithm>
#include <cctype>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace mirror {

namespace {

std::string line_for(const pagewalk::finding& found) {
    return (found.claim.empty() ? "" : found.claim + ' ') + std::string(to_string(found.verdict)) +
           (found.setting.empty() ? "" : " (change `" + found.setting + "`)") + ": " + found.text;
}

int status_of(const std::vector<pagewalk::finding>& findings) {
    const auto fails = [](const pagewalk::finding& each) { return each.verdict == pagewalk::verdict::fails; };
    return std::ranges::any_of(findings, fails) ? 1 : 0;
}

void write_out(const std::string& text) {
    if (!(std::cout << text << std::flush))
        throw std::runtime_error("cannot write to standard output");
}

/// The variable from which a draft takes a header that is named like a secret; empty for any other.
std::string variable_for(std::string name) {
    for (char& c : name)
        c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? static_cast<char>(std::toupper(c)) : '_';
    for (const char* word :
         {"KEY", "TOKEN", "SECRET", "PASS", "SIG", "AUTH", "CREDENTIAL", "COOKIE", "SESSION"}) {
        if (name.find(word) != std::string::npos)
            return "PAGEWALK_" + name;
    }
    return {};
}

/// The draft's `auth` and `headers`. It names each secret by a variable, which `secrets` gains.
std::string credentials(const arguments& given, std::map<std::string, std::string>& secrets) {
    std::string lines;
    for (const pagewalk::name_value& line : given.headers()) {
        const std::string variable = variable_for(line.name);
        lines += (lines.empty() ? "" : ", ") + json_string(line.name) + ": " +
                 (variable.empty() ? json_string(line.value) : R"({"env": )" + json_string(variable) + '}');
        if (!variable.empty())
            secrets[variable] = line.value;
    }
    std::string members = lines.empty() ? "" : R"("headers": {)" + lines + '}';
    if (!token().empty()) {
        secrets["PAGEWALK_TOKEN"] = token();
        members +=
            std::string(members.empty() ? "" : ", ") + R"("auth": {"bearer": {"env": "PAGEWALK_TOKEN"}})";
    }
    return '{' + members + '}';
}

} // namespace

int check(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given(words, {"--description", "--resource", "--set", "--header", "--concurrency"},
                          {"--trace"});
    refuse_beside_description(given, {});
    const pagewalk::description described = read_description(given);
    console out(false);
    int status = 0;
    for (const std::string& name : named_lists(given, described)) {
        const auto findings = pagewalk::check(described, name, options_for(given, out, stop));
        out.clear_progress();
        for (const pagewalk::finding& each : findings)
            write_out(pagewalk::printable(name + ": " + line_for(each)) + '\n');
        status = std::max(status, status_of(findings));
        if (status_of(findings) == 0 &&
            std::ranges::count(findings, pagewalk::verdict::holds, &pagewalk::finding::verdict) == 0) {
            out.say(name + ": nothing could be tested; give the list a row, or leave it out with --resource");
            status = 1;
        }
    }
    return status;
}

int describe(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given(words, {"--header", "--since", "--concurrency"}, {"--trace"});
    if (given.rest().size() != 1)
        throw usage_error("describe takes one URL");
    std::map<std::string, std::string> secrets;
    const pagewalk::draft_settings settings{
        .api = credentials(given, secrets),
        .reading = {.environment = [&secrets](const std::string& name) { return secrets.at(name); }},
        .since = given.find("--since").value_or("")};
    console out(false);
    const pagewalk::draft made = pagewalk::describe(given.rest().front(), pagewalk::curl_transport(),
                                                    settings, options_for(given, out, stop));
    for (const pagewalk::finding& each : made.findings)
        out.say(line_for(each));
    for (const std::string& each : made.guesses)
        out.say("guess: " + each);
    for (const auto& [variable, value] : secrets)
        out.say("the draft takes a secret from the variable " + variable);
    write_out(made.json);
    return status_of(made.findings);
}

} // namespace mirror
