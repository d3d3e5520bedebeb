#include <simdjson.h>

// NOLINTNEXTLINE(misc-use-internal-linkage): the compiler would drop it, and with it the work to measure
std::size_t key_bytes(const simdjson::padded_string& body) {
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document page = parser.iterate(body);
    std::size_t total = 0;
    for (simdjson::ondemand::object row : page["items"])
        total += row["id"].get_string().value().size();
    return total;
}
