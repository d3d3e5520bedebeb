#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

/// A list such as `v1/customers`, newest first. Its header overrides what a status says about another try.
inline http_source stripe_list(any_transport http, std::string base_url, std::string_view key,
                               std::string list) {
    const auto judge = [](const reply& answer, error_details& fault) {
        fault.transient = answer.flag(field::header("Stripe-Should-Retry")).value_or(fault.transient);
    };
    const api stripe(std::move(http),
                     {.base_url = std::move(base_url), .auth = bearer(key), .errors = {.judge = judge}});
    return stripe.list({.path = std::move(list), .rows = "/data", .more = "/has_more"},
                       by_last_key({.param = "starting_after", .size_param = "limit"}));
}

} // namespace recipes
