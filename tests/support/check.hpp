#pragma once

#include <pagewalk/pagewalk.hpp>
#include <pagewalk/testing/script.hpp>
#include <pagewalk/testing/server.hpp>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

// What most tests need.
namespace check {

using namespace std::chrono_literals;
using pagewalk::error_kind;
using pagewalk::testing::ok;
using pagewalk::testing::script;

/// Only in-process transports are given this address.
inline const std::string base_url = "https://api.example/v9";

/// Options under which no wait takes real time.
inline pagewalk::options on_virtual_time() {
    return {.runtime = pagewalk::testing::virtual_clock().runtime()};
}

/// The keys of a range's rows, joined by spaces.
template <class Range>
std::string keys(Range&& range) {
    std::string joined;
    for (const auto& row : range)
        joined += (joined.empty() ? "" : " ") + pagewalk::key_of(row);
    return joined;
}

/// The error that `work` throws. The test fails if it throws none.
template <class Work>
pagewalk::error failure(Work work) {
    try {
        static_cast<void>(work());
    } catch (const pagewalk::error& problem) {
        return problem;
    }
    throw std::logic_error("expected a pagewalk::error, and none was thrown");
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// Checks an error's kind, and that its message holds `words`.
inline void is_error(const pagewalk::error& problem, error_kind kind, std::string_view words = {}) {
    INFO("the error: ", std::string(problem.what()), "; expected in it: ", std::string(words));
    CHECK(problem.kind() == kind);
    CHECK(contains(problem.what(), words));
}

/// A new folder, removed with all that it holds.
class folder {
public:
    folder() : path_((std::filesystem::temp_directory_path() / "pagewalk-").generic_string()) {
        path_ += pagewalk::detail::to_hex(pagewalk::detail::unpredictable());
        if (!std::filesystem::create_directory(path_))
            throw std::runtime_error("cannot make a temporary folder");
    }
    folder(const folder&) = delete;
    folder& operator=(const folder&) = delete;
    ~folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::string operator/(const std::string& name) const { return path_ + '/' + name; }

private:
    std::string path_;
};

} // namespace check
