#pragma once

#include <pagewalk/http/curl.hpp>
#include <pagewalk/http/param.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>

#include <simdjson.h>

namespace demo {

/// The method of locco's guide: read page 1, 2, 3 to the last, then keep the greatest `updatedAt`.
class guide_loop {
public:
    explicit guide_loop(const std::string& base_url) : url_(base_url + "/api/v1/employees") {}

    void poll() {
        std::string newest = since_;
        for (std::uint64_t page = 1, pages = 1; page <= pages; ++page) {
            pagewalk::request question{.url = url_};
            pagewalk::param("modifiedSince").write(question, since_);
            pagewalk::param("page").write(question, page);
            pagewalk::param("pageSize").write(question, 100);
            const pagewalk::response answer = http_(question);
            if (answer.status != 200)
                throw std::runtime_error("the stand-in answered " + answer.body);
            const simdjson::dom::element body = parser_.parse(answer.body);
            for (const simdjson::dom::element row : body["items"].get_array()) {
                rows_[std::string(row["id"].get_string().value())] = simdjson::minify(row);
                newest = std::max(newest, std::string(row["updatedAt"].get_string().value()));
            }
            pages = body["totalPages"].get_uint64();
        }
        since_ = newest;
    }

    [[nodiscard]] const std::map<std::string, std::string>& rows() const { return rows_; }

private:
    std::string url_;
    std::string since_ = "2000-01-01T00:00:00Z";
    pagewalk::curl_transport http_;
    simdjson::dom::parser parser_;
    std::map<std::string, std::string> rows_;
};

} // namespace demo
