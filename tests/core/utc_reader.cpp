#include <pagewalk/core/detail/utc_reader.hpp>

#include <optional>
#include <string>

#include <doctest/doctest.h>

namespace utc_reader_test {
namespace {

using namespace pagewalk::detail;
using pagewalk::instant;

std::optional<instant> quickly(utc_reader& reader, const std::string& text) {
    const std::string padded = text + std::string(28, '7');
    instant time;
    return reader.read({padded.data(), text.size()}, time) ? std::optional(time) : std::nullopt;
}

std::optional<instant> in_full(const std::string& text) {
    instant time;
    return read_rfc3339(text, std::nullopt, time) == time_fault::none ? std::optional(time) : std::nullopt;
}

TEST_CASE("the quick reader of timestamps knows the length of each month, however many it has met") {
    utc_reader reader;
    std::size_t wrong = 0;
    for (const int year : {1, 1900, 1969, 2000, 2004, 2024, 2026, 2046, 2100, 9999, 2004}) {
        for (int month = 100; month <= 113; ++month) {
            for (const char* day : {"00", "01", "28", "29", "30", "31", "32"}) {
                const std::string text = cat(
                    {cat({10'000 + year}).substr(1), "-", cat({month}).substr(1), "-", day, "T23:59:58.5Z"});
                wrong += quickly(reader, text) != in_full(text) ? 1U : 0U;
            }
        }
    }
    CHECK(wrong == 0);
    CHECK(!quickly(reader, "0000-01-01T00:00:00Z")); // The full one moves it into the year 1.
}

TEST_CASE("the quick reader of timestamps never disagrees with the full one, whichever byte is changed") {
    utc_reader reader;
    for (const std::string good :
         {"2024-02-29T20:59:59Z", "1969-12-01 14:00:00.12345678+00:00", "2026-10-10T09:30:50.007Z"}) {
        CAPTURE(good);
        CHECK(quickly(reader, good) == in_full(good).value());
        std::size_t wrong = 0;
        const auto compare = [&](const std::string& text) {
            const auto quick = quickly(reader, text);
            wrong += quick && quick != in_full(text) ? 1U : 0U;
        };
        for (std::size_t at = 0; at < good.size(); ++at) {
            compare(std::string(good).erase(at, 1));
            compare(good.substr(0, at) + 'Z');
            for (int byte = 0; byte < 256; ++byte)
                compare(std::string(good).replace(at, 1, 1, static_cast<char>(byte)));
        }
        CHECK(wrong == 0);
    }
}

} // namespace
} // namespace utc_reader_test
