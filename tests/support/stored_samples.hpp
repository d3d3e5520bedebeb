#pragma once

#include "vendors.hpp"

#include <fstream>
#include <string>

// The files in data/format-* stand for those that users hold, so they are never made anew.
namespace check::samples {

inline std::string line_of(const std::string& name, const std::string& format = "1") {
    std::string line;
    std::getline(std::ifstream("data/format-" + format + "/" + name), line);
    return line;
}

inline std::string copy_of(const std::string& name, const folder& into) {
    std::filesystem::copy_file("data/format-1/" + name, into / name);
    return into / name;
}

inline std::string locco_page(const std::string& ids, int total) {
    std::string rows;
    for (const char id : ids)
        rows += (rows.empty() ? R"({"id":")" : R"(,{"id":")") +
                (id + std::string(R"(","updatedAt":"2026-03-01T10:00:00Z"})"));
    return R"({"items":[)" + rows + R"(],"total":)" + std::to_string(total) + '}';
}

} // namespace check::samples
