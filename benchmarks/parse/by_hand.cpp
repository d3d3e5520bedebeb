// What users write today.

#include "contenders.hpp"

#include <algorithm>
#include <ctime>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_set>

#include <benchmark/benchmark.h>
#include <nlohmann/json.hpp>
#include <rapidjson/document.h>
#include <simdjson.h>

namespace bench {

namespace {

/// Dedupes by key and version in bounded memory, and tracks the newest version.
class tracker {
public:
    explicit tracker(const corpus& input) : remember_(input.settings.remember) {
        newer_.reserve(remember_);
        older_.reserve(remember_);
    }

    void see(std::string_view key, std::string_view updated) {
        const std::int64_t millis = to_millis(updated);
        newest_ = std::max(newest_, millis);
        benchmark::DoNotOptimize(newest_);
        id_.assign(key).append(reinterpret_cast<const char*>(&millis), sizeof millis);
        if (older_.contains(id_) || !newer_.insert(id_).second)
            return;
        ++fresh_;
        if (newer_.size() == remember_) {
            newer_.swap(older_);
            newer_.clear();
        }
    }

    [[nodiscard]] std::size_t fresh() const { return fresh_; }

private:
    std::int64_t to_millis(std::string_view text) {
        text_.assign(text);
        std::tm parts{};
        const char* rest = strptime(text_.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
        if (rest == nullptr)
            throw std::runtime_error("bad timestamp");
        return (timegm(&parts) * 1000) + (*rest == '.' ? std::strtol(rest + 1, nullptr, 10) : 0);
    }

    std::size_t remember_;
    std::unordered_set<std::string> newer_;
    std::unordered_set<std::string> older_;
    std::string id_;
    std::string text_;
    std::int64_t newest_ = 0;
    std::size_t fresh_ = 0;
};

template <class Read>
void each_page(const corpus& input, Read read) {
    std::string buffer;
    for (const std::string& page : input.pages) {
        buffer.reserve(page.size() + simdjson::SIMDJSON_PADDING);
        read(buffer.assign(page));
    }
}

/// Calls `take(key, version)` with both as text.
template <class Take>
void each_row_on_demand(const corpus& input, Take take) {
    const bool numbers = input.settings.rows == shape::integer_keys;
    simdjson::ondemand::parser parser;
    each_page(input, [&](const std::string& body) {
        simdjson::ondemand::document page = parser.iterate(body);
        for (simdjson::ondemand::object row : page["items"]) {
            const std::string_view key =
                numbers ? row["id"].raw_json_token().value() : row["id"].get_string().value();
            take(key, row["updatedAt"].get_string().value());
        }
    });
}

template <class Take>
void each_row_in_dom(const corpus& input, Take take) {
    simdjson::dom::parser parser;
    each_page(input, [&](const std::string& body) {
        for (const simdjson::dom::element row : parser.parse(body)["items"].get_array())
            take(row.get_object().value());
    });
}

} // namespace

std::size_t simdjson_dom(const corpus& input) {
    std::size_t count = 0;
    each_row_in_dom(input, [&count](simdjson::dom::object row) {
        benchmark::DoNotOptimize(row["id"].value());
        benchmark::DoNotOptimize(row["updatedAt"].get_string().value());
        ++count;
    });
    return count;
}

std::size_t simdjson_dom_fields(const corpus& input) {
    std::size_t total = 0;
    each_row_in_dom(input, [&total](simdjson::dom::object row) {
        employee each{.id = std::string(row["id"].get_string().value()),
                      .name = std::string(row["name"].get_string().value()),
                      .email = std::string(row["email"].get_string().value()),
                      .number = row["number"].get_int64().value(),
                      .salary = row["salary"].get_double().value(),
                      .active = row["active"].get_bool().value(),
                      .unit = row["unit"]["id"].get_int64().value(),
                      .city = std::string(row["address"]["city"].get_string().value())};
        benchmark::DoNotOptimize(each);
        total += each.sum();
    });
    return total;
}

std::size_t simdjson_ondemand_fields(const corpus& input) {
    std::size_t total = 0;
    simdjson::ondemand::parser parser;
    each_page(input, [&](const std::string& body) {
        simdjson::ondemand::document page = parser.iterate(body);
        for (simdjson::ondemand::object row : page["items"]) {
            employee each; // In the order of the text, which is On-Demand's quickest.
            each.id = row["id"].get_string().value();
            each.number = row["number"].get_int64().value();
            each.name = row["name"].get_string().value();
            each.email = row["email"].get_string().value();
            each.active = row["active"].get_bool().value();
            each.salary = row["salary"].get_double().value();
            each.unit = row["unit"]["id"].get_int64().value();
            each.city = row["address"]["city"].get_string().value();
            benchmark::DoNotOptimize(each);
            total += each.sum();
        }
    });
    return total;
}

std::size_t simdjson_ondemand(const corpus& input) {
    std::size_t count = 0;
    each_row_on_demand(input, [&count](std::string_view key, std::string_view updated) {
        benchmark::DoNotOptimize(key);
        benchmark::DoNotOptimize(updated);
        ++count;
    });
    return count;
}

std::size_t handwritten(const corpus& input) {
    tracker seen(input);
    each_row_on_demand(input,
                       [&seen](std::string_view key, std::string_view updated) { seen.see(key, updated); });
    return seen.fresh();
}

std::size_t with_rapidjson(const corpus& input) {
    tracker seen(input);
    const auto text = [](const rapidjson::Value& value) {
        return std::string_view(value.GetString(), value.GetStringLength());
    };
    each_page(input, [&](std::string& body) {
        rapidjson::Document page;
        if (page.ParseInsitu(body.data()).HasParseError())
            throw std::runtime_error("bad page");
        for (const rapidjson::Value& row : page["items"].GetArray()) {
            const rapidjson::Value& key = row["id"];
            seen.see(key.IsString() ? text(key) : std::string_view(std::to_string(key.GetInt64())),
                     text(row["updatedAt"]));
        }
    });
    return seen.fresh();
}

std::size_t with_nlohmann(const corpus& input) {
    tracker seen(input);
    const auto text = [](const nlohmann::json& value) {
        return std::string_view(value.get_ref<const std::string&>());
    };
    each_page(input, [&](const std::string& body) {
        const nlohmann::json page = nlohmann::json::parse(body);
        for (const nlohmann::json& row : page.at("items")) {
            const nlohmann::json& key = row.at("id");
            seen.see(key.is_string() ? text(key) : std::string_view(std::to_string(key.get<std::int64_t>())),
                     text(row.at("updatedAt")));
        }
    });
    return seen.fresh();
}

} // namespace bench
