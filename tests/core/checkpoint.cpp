#include "support/check.hpp"
#ifndef _WIN32
#include "support/capped.hpp"
#endif

namespace checkpoint_test {
namespace {

using namespace check;

using pagewalk::checkpoint;

checkpoint sample() {
    return {{"shop", "tenant 7", "orders", "state=new&q=é"},
            "durable_cursor",
            std::string("a b\n=%\0 sum=1", 13)};
}

TEST_CASE("a checkpoint survives its text, and a line break after it") {
    CHECK(checkpoint::parse(sample().to_string()) == sample());
    CHECK(checkpoint::parse(sample().to_string() + "\r\n") == sample());
    CHECK(!contains(sample().to_string(), "\n"));
}

TEST_CASE("every cut and every changed byte of a checkpoint is seen") {
    const std::string text = sample().to_string();
    for (std::size_t i = 0; i < text.size(); ++i) {
        std::string changed = text;
        changed[i] ^= 2;
        is_error(failure([&] { return checkpoint::parse(changed); }), error_kind::bad_checkpoint);
        is_error(failure([&] { return checkpoint::parse(text.substr(0, i)); }), error_kind::bad_checkpoint,
                 "damaged");
    }
}

TEST_CASE("a checkpoint of a newer format asks for an upgrade") {
    is_error(failure([] { return checkpoint::parse("pagewalk-checkpoint/99 anything"); }),
             error_kind::bad_checkpoint, "has format 99");
}

TEST_CASE("a position is not taken for a checkpoint") {
    is_error(failure([] { return checkpoint::parse(pagewalk::position().to_string()); }),
             error_kind::bad_checkpoint, "does not begin with");
}

TEST_CASE("a checkpoint's length is limited, and the limit can be raised") {
    const std::string text = checkpoint({"shop"}, "p", std::string(1'100'000, 'x')).to_string();
    is_error(failure([&] { return checkpoint::parse(text); }), error_kind::limit, "`longest`");
#ifndef _WIN32
    is_refused_under_caps(error_kind::limit, "`longest`", [&] { return checkpoint::parse(text); });
#endif
    CHECK(checkpoint::parse(text, text.size()).mark().size() == 1'100'000);
}

} // namespace
} // namespace checkpoint_test
