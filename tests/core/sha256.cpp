#include <pagewalk/core/detail/sha256.hpp>

#include <string>

#include <doctest/doctest.h>

namespace sha256_test {
namespace {

using pagewalk::detail::sha256;

TEST_CASE("sha256 gives the known digests") {
    CHECK(sha256("") == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    CHECK(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq") ==
          "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

TEST_CASE("sha256 agrees with Python's hashlib at every length of padding") {
    std::string text;
    std::string digests;
    for (unsigned i = 0; i < 200; ++i) {
        digests += sha256(text);
        text += static_cast<char>(i * 37);
    }
    CHECK(sha256(digests) == "3e8d5d2a7f69d4a0d83a00d1ea8cb3a8f6c293c4cd38d3c6ec3ed977a7c31f94");
}

} // namespace
} // namespace sha256_test
