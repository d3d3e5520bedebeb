#pragma once

#include "feed.hpp"

#include <pagewalk/apis/afflux.hpp>
#include <pagewalk/apis/earhiva.hpp>
#include <pagewalk/apis/locco.hpp>

#include <cstdint>
#include <string>
#include <utility>

// The presets on an in-process transport.
namespace check {

using pagewalk::testing::server;
using pagewalk::testing::vendor;

inline pagewalk::apis::locco locco_at(pagewalk::any_transport http, std::uint64_t page_size = 100,
                                      pagewalk::traffic traffic = {}) {
    return {std::move(http),
            {.token = "secret-token",
             .company_id = "acme",
             .base_url = base_url,
             .page_size = page_size,
             .traffic = std::move(traffic)}};
}

inline pagewalk::apis::earhiva earhiva_at(pagewalk::any_transport http, std::uint64_t page_size = 500,
                                          pagewalk::traffic traffic = {}) {
    return {std::move(http),
            {.token = "secret-token",
             .base_url = base_url,
             .page_size = page_size,
             .traffic = std::move(traffic)}};
}

inline pagewalk::apis::afflux afflux_at(pagewalk::any_transport http, std::uint64_t page_size = 100) {
    return {std::move(http), {.token = "secret-token", .base_url = base_url, .page_size = page_size}};
}

/// A request's decoded query parameter, or "absent".
inline std::string asked(const pagewalk::request& question, const char* name) {
    return pagewalk::testing::query_value(question, name).value_or("absent");
}

/// The key of a simulated server's row.
inline std::string key_for(std::uint64_t id) {
    return pagewalk::testing::record{id}.key();
}

} // namespace check
