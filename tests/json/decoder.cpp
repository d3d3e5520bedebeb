#include "support/replies.hpp"

#include <stdexcept>

namespace decoder_test {
namespace {

using namespace check;

/// The format is JSON in angle brackets.
std::string unwrapped(std::string_view body, std::string_view /*content_type*/) {
    if (!body.starts_with('<') || !body.ends_with('>'))
        throw std::runtime_error("no brackets");
    return std::string(body.substr(1, body.size() - 2));
}

pagewalk::http_source decoded_list(pagewalk::any_transport http, pagewalk::body_decoder decoder = unwrapped) {
    return pagewalk::api(std::move(http), {.base_url = base_url, .traffic = {.limits = {.body_bytes = 100}}})
        .list({.path = "r", .rows = "/rows", .decoder = std::move(decoder)},
              pagewalk::by_token({.next = "/next", .param = "c"}));
}

TEST_CASE("rows, tokens and single rows are read from what the decoder gives") {
    script http{ok(R"(<{"rows":[{"id":1}],"next":"t"}>)"), ok(R"(<{"rows":[{"id":2}],"next":null}>)"),
                ok(R"(<{"id":3}>)")};
    const auto list = decoded_list(http);
    CHECK(walk_keys(list) == "1 2");
    CHECK(pagewalk::fetch(list, 3).value().key() == "3");
}

TEST_CASE("a decoder is told the content type") {
    const auto as_key = [](std::string_view /*body*/, std::string_view type) {
        return R"({"next":null,"rows":[{"id":")" + std::string(type) + "\"}]}";
    };
    CHECK(walk_keys(decoded_list(always(ok("x", {{"content-type", "text/csv"}})), as_key)) == "text/csv");
}

TEST_CASE("a body that the decoder refuses is asked for again, and then named") {
    script http{ok("<cut"), ok(R"(<{"rows":[{"id":1}],"next":null}>)")};
    CHECK(walk_keys(decoded_list(http)) == "1");
    is_error(walk_failure(decoded_list(always(ok("<cut")))), error_kind::bad_reply, "no brackets");
}

TEST_CASE("what a decoder gives is checked and bounded like any body") {
    is_error(walk_failure(decoded_list(always(ok(R"(<{"rows":[>)")))), error_kind::bad_reply, "cut");
    const auto bloat = [](std::string_view, std::string_view) { return std::string(101, ' '); };
    is_error(walk_failure(decoded_list(always(ok("x")), bloat)), error_kind::limit, "body_bytes");
}

TEST_CASE("an error reply is decoded if it can be, and else reported as it came") {
    CHECK(walk_failure(decoded_list(always(status(400, {}, R"(<{"code":"E1"}>)")))).details().code == "E1");
    is_error(walk_failure(decoded_list(always(status(400, {}, "a proxy's words")))), error_kind::refused,
             "a proxy's words");
}

} // namespace
} // namespace decoder_test
