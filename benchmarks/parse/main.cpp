#include "contenders.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <benchmark/benchmark.h>

namespace {

using bench::corpus;

/// Made when its first case runs.
class lazy_corpus {
public:
    explicit lazy_corpus(const bench::corpus_settings& settings) : settings_(settings) {}
    const corpus& get() { return made_ ? *made_ : made_.emplace(settings_); }

private:
    bench::corpus_settings settings_;
    std::optional<corpus> made_;
};

using reader = std::size_t (*)(const corpus&);

void add_case(const std::string& name, const std::shared_ptr<lazy_corpus>& data, reader contender,
              reader expected, bool& wrong) {
    benchmark::RegisterBenchmark(name.c_str(), [=, &wrong](benchmark::State& state) {
        const corpus& input = data->get();
        const std::size_t right = expected(input);
        for ([[maybe_unused]] auto run : state) {
            if (contender(input) != right) {
                state.SkipWithError("its result is wrong");
                wrong = true;
                break;
            }
        }
        state.counters["rows"] = static_cast<double>(input.settings.count);
        state.counters["row_bytes"] =
            static_cast<double>(input.bytes) / static_cast<double>(input.settings.count);
        state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(input.settings.count));
        state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(input.bytes));
    })->Unit(benchmark::kMillisecond);
}

std::shared_ptr<lazy_corpus> add_corpus(const std::string& name, const bench::corpus_settings& settings,
                                        bool& wrong) {
    auto data = std::make_shared<lazy_corpus>(settings);
    const reader distinct = [](const corpus& input) { return input.distinct; };
    const reader all = [](const corpus& input) { return input.settings.count; };
    add_case(name + "/pagewalk", data, bench::with_pagewalk, distinct, wrong);
    add_case(name + "/simdjson_dom", data, bench::simdjson_dom, all, wrong);
    add_case(name + "/simdjson_ondemand", data, bench::simdjson_ondemand, all, wrong);
    add_case(name + "/handwritten", data, bench::handwritten, distinct, wrong);
    add_case(name + "/rapidjson", data, bench::with_rapidjson, distinct, wrong);
    add_case(name + "/nlohmann", data, bench::with_nlohmann, distinct, wrong);
    return data;
}

/// A list that stands still has no repeats, and only such a one can be read by position.
void add_cursors(const std::string& name, bench::corpus_settings settings, bool& wrong) {
    settings.repeat_within = 0;
    const auto data = std::make_shared<lazy_corpus>(settings);
    const reader all = [](const corpus& input) { return input.settings.count; };
    add_case(name + "/by_token", data, bench::with_pagewalk, all, wrong);
    add_case(name + "/by_offset", data, bench::by_offset, all, wrong);
    add_case(name + "/by_page", data, bench::by_page, all, wrong);
    add_case(name + "/simdjson_dom", data, bench::simdjson_dom, all, wrong);
}

} // namespace

int main(int argc, char** argv) {
    using bench::shape, bench::spelling;
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 2;
    bool wrong = false;
    add_cursors("small_list", {.rows = shape::small, .count = 300'000}, wrong);
    add_cursors("business_list", {.rows = shape::business, .count = 100'000}, wrong);
    add_cursors("irregular_list", {.rows = shape::irregular, .count = 200'000}, wrong);
    add_cursors("large_list", {.rows = shape::large, .count = 10'000}, wrong);
    add_cursors("pretty_list", {.rows = shape::business, .text = spelling::pretty, .count = 60'000}, wrong);
    add_cursors("reordered_list", {.text = spelling::reordered, .count = 200'000}, wrong);
    add_cursors("escaped_list", {.text = spelling::escaped, .count = 100'000}, wrong);
    add_corpus("small", {.rows = shape::small, .count = 300'000}, wrong);
    const auto business = add_corpus("business", {.rows = shape::business, .count = 100'000}, wrong);
    add_corpus("large", {.rows = shape::large, .count = 20'000}, wrong);
    add_corpus("pages_of_100", {.rows = shape::small, .count = 300'000, .page_size = 100}, wrong);
    add_corpus("one_50mb_page", {.rows = shape::business, .count = 106'000, .page_size = 106'000}, wrong);
    add_corpus("integer_keys", {.rows = shape::integer_keys, .count = 300'000}, wrong);
    add_corpus("million_keys",
               {.rows = shape::small, .count = 1'200'000, .remember = 1'000'000, .repeat_within = 900'000},
               wrong);
    add_case("eight_fields/pagewalk", business, bench::pagewalk_fields, bench::simdjson_dom_fields, wrong);
    add_case("eight_fields/simdjson_dom", business, bench::simdjson_dom_fields, bench::pagewalk_fields,
             wrong);
    add_case("eight_fields/simdjson_ondemand", business, bench::simdjson_ondemand_fields,
             bench::simdjson_dom_fields, wrong);
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return wrong ? 1 : 0;
}
