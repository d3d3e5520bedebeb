#include "arguments.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <sstream>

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

} // namespace

// No message quotes a value, since any may be a secret.
arguments::arguments(std::span<char* const> words, const std::vector<std::string_view>& valued,
                     const std::vector<std::string_view>& switches) {
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string text = *word;
        const std::string name = text.substr(0, text.find('='));
        const bool joined = name.size() < text.size();
        if (!text.starts_with('-')) {
            rest_.push_back(text);
        } else if (std::ranges::count(switches, name) > 0) {
            if (joined)
                throw usage_error(name + " takes no value");
            given_[name].emplace_back();
        } else if (std::ranges::count(valued, name) == 0) {
            throw usage_error("unknown option " + name);
        } else if (!joined && ++word == words.end()) {
            throw usage_error(name + " needs a value");
        } else {
            given_[name].push_back(joined ? text.substr(name.size() + 1) : *word);
        }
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
