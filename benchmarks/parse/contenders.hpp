#pragma once

#include "corpus.hpp"

#include <cstddef>

// Each reads a whole corpus. Each starts by receiving the page into a buffer that it reuses, as from a
// socket.
namespace bench {

// These return how many rows were new.
std::size_t with_pagewalk(const corpus& input); ///< With `by_token`.
std::size_t by_offset(const corpus& input);
std::size_t by_page(const corpus& input);
std::size_t handwritten(const corpus& input);
std::size_t with_rapidjson(const corpus& input);
std::size_t with_nlohmann(const corpus& input);

// These only read the key and the version's text, and return how many rows there were.
std::size_t simdjson_dom(const corpus& input);
std::size_t simdjson_ondemand(const corpus& input);

// These fill an `employee` from every row, and return the total of `sum()`.
std::size_t pagewalk_fields(const corpus& input);
std::size_t simdjson_dom_fields(const corpus& input);
std::size_t simdjson_ondemand_fields(const corpus& input);

} // namespace bench
