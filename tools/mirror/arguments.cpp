#include "arguments.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <sstream>

#include <CLI/CLI.hpp>

namespace mirror {

namespace {

std::uint64_t to_number(std::string_view name, const std::string& text) {
    std::uint64_t value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (problem != std::errc{} || *end != '\0')
        throw usage_error(std::string(name) + " takes a whole number");
    return value;
}

pagewalk::duration to_interval(std::string_view name, const std::string& text) {
    static const std::map<std::string_view, double> seconds_in{
        {"ms", 0.001}, {"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
    double count = 0;
    const auto unit = seconds_in.find(std::from_chars(text.data(), text.data() + text.size(), count).ptr);
    const double seconds = unit == seconds_in.end() ? 0 : count * unit->second;
    if (seconds >= 0.001 && seconds < 1e9)
        return std::chrono::duration_cast<pagewalk::duration>(std::chrono::duration<double>(seconds));
    throw usage_error(std::string(name) + " takes a time such as 90, 500ms, 30s, 5m, 1h or 7d");
}

std::string name_in(const std::string& word) {
    return word.substr(0, word.find('='));
}

/// Makes two words of `--name=value`. CLI11 would give `--scope=` the next word for its value, and take
/// `--force=` for `--force`.
std::vector<std::string> split_at_equals(std::span<char* const> words, const CLI::App& parser) {
    std::vector<std::string> split;
    bool is_value = false;
    for (const std::string word : words) {
        const std::string name = name_in(word);
        const CLI::Option* option = is_value ? nullptr : parser.get_option_no_throw(name);
        const bool takes_value = option != nullptr && option->get_items_expected_max() > 0;
        if (option == nullptr || name == word)
            split.push_back(word);
        else if (takes_value)
            split.insert(split.end(), {name, word.substr(name.size() + 1)});
        else
            throw usage_error(name + " takes no value");
        is_value = takes_value && name == word;
    }
    return split;
}

} // namespace

// No message quotes a value, since any may be a secret. CLI11's messages do, so none of them is shown.
arguments::arguments(std::span<char* const> words, const std::vector<std::string_view>& valued,
                     const std::vector<std::string_view>& switches) {
    CLI::App parser;
    parser.set_help_flag();
    parser.allow_extras();
    for (const std::string_view name : valued)
        parser.add_option(std::string(name))->take_all();
    for (const std::string_view name : switches)
        parser.add_flag(std::string(name));

    const std::vector<std::string> split = split_at_equals(words, parser);
    try {
        parser.parse(std::vector(split.rbegin(), split.rend()));
    } catch (const CLI::ArgumentMismatch&) {
        throw usage_error(name_in(split.back()) + " needs a value"); // Only the last word can lack one.
    } catch (const CLI::ParseError&) {
        throw usage_error("the options cannot be read");
    }

    rest_ = parser.remaining();
    for (const std::string& word : rest_) {
        if (word.starts_with('-'))
            throw usage_error("unknown option " + name_in(word));
    }
    for (const CLI::Option* option : parser.get_options()) {
        if (option->count() > 0)
            given_[option->get_name()] = option->results();
    }
}

std::optional<std::string> arguments::find(std::string_view name) const {
    const auto found = given_.find(name);
    if (found == given_.end())
        return std::nullopt;
    if (found->second.size() > 1)
        throw usage_error(std::string(name) + " is given more than once");
    return found->second.front();
}

std::string arguments::required(std::string_view name) const {
    std::string value = find(name).value_or("");
    if (value.empty())
        throw usage_error(std::string(name) + " is required");
    return value;
}

std::optional<std::uint64_t> arguments::number(std::string_view name) const {
    const auto text = find(name);
    return text ? std::optional(to_number(name, *text)) : std::nullopt;
}

std::optional<pagewalk::duration> arguments::interval(std::string_view name) const {
    const auto text = find(name);
    return text ? std::optional(to_interval(name, *text)) : std::nullopt;
}

std::optional<double> arguments::share(std::string_view name) const {
    const auto text = find(name);
    if (!text)
        return std::nullopt;
    double value = -1;
    const std::string_view unit = std::from_chars(text->data(), text->data() + text->size(), value).ptr;
    value /= unit == "%" ? 100 : 1;
    if (value >= 0 && value <= 1 && (unit.empty() || unit == "%"))
        return value;
    throw usage_error(std::string(name) + " takes a share from 0 to 1, such as 0.1 or 10%");
}

std::map<std::string, std::string> arguments::variables() const {
    std::map<std::string, std::string> values;
    if (const auto found = given_.find("--set"); found != given_.end()) {
        for (const std::string& pair : found->second) {
            const std::string name = name_in(pair);
            if (name == pair || !values.emplace(name, pair.substr(name.size() + 1)).second)
                throw usage_error("--set takes NAME=VALUE, once for each name");
        }
    }
    return values;
}

std::vector<pagewalk::quota_window> arguments::quota() const {
    std::vector<pagewalk::quota_window> windows;
    std::istringstream all(find("--quota").value_or(""));
    for (std::string requests, per; std::getline(all, requests, '/'); per.clear()) {
        std::getline(all, per, ',');
        windows.push_back({to_number("--quota", requests), to_interval("--quota", per)});
    }
    return windows;
}

pagewalk::headers arguments::headers() const {
    pagewalk::headers lines;
    if (const auto found = given_.find("--header"); found != given_.end()) {
        for (const std::string& line : found->second) {
            const std::size_t colon = line.find(':');
            if (colon == 0 || colon == std::string::npos)
                throw usage_error("--header takes 'Name: value'");
            lines.add(line.substr(0, colon),
                      line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size())));
        }
    }
    return lines;
}

std::string token() {
    const char* value =
        std::getenv("PAGEWALK_TOKEN"); // NOLINT(concurrency-mt-unsafe): nothing sets the environment
    return value != nullptr ? value : "";
}

} // namespace mirror
