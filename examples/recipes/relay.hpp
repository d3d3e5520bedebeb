#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

// [recipe]
/// A connection, here `products`. The cursor and the size go into the query's variables.
/// A reply with `errors` fails the page, even if it also holds rows.
inline http_source relay_products(any_transport http, std::string base_url, std::string_view token) {
    const api shop(std::move(http), {.base_url = std::move(base_url), .auth = bearer(token)});
    return shop.list({.path = "graphql",
                      .body = R"({"query": "query($n: Int, $at: String) { products(first: $n, after: $at) )"
                              R"({ edges { node { id title } } pageInfo { endCursor hasNextPage } } }"})",
                      .rows = "/data/products/edges",
                      .each = "/node",
                      .more = "/data/products/pageInfo/hasNextPage"},
                     by_token({.next = "/data/products/pageInfo/endCursor",
                               .param = param::body("/variables/at"),
                               .size_param = param::body("/variables/n")}));
}
// [/recipe]

} // namespace recipes
