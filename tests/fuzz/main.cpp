// One libFuzzer program for all parsers. PAGEWALK_FUZZ names the target; scripts/fuzz runs each.
#include "formats.hpp"
#include "page.hpp"
#include "records.hpp"
#include "shape.hpp"
#include "times.hpp"
#include "urls.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string_view>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto target = [] {
        const std::map<std::string_view, void (*)(std::string_view)> targets{
            {"page", fuzz::page},
            {"shape", fuzz::shape},
            {"timestamp", fuzz::timestamp},
            {"link", fuzz::link},
            {"url", fuzz::url},
            {"retry_after", fuzz::retry_after},
            {"checkpoint", fuzz::checkpoint},
            {"csv", fuzz::csv},
            {"xml", fuzz::xml},
            {"description", fuzz::description}};
        const char* name = std::getenv("PAGEWALK_FUZZ"); // NOLINT(concurrency-mt-unsafe): nothing sets it
        fuzz::require(name != nullptr && targets.contains(name), "PAGEWALK_FUZZ names a target");
        return targets.at(name);
    }();
    target({reinterpret_cast<const char*>(data), size});
    return 0;
}
