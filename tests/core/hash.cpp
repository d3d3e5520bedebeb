#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/core/timestamp.hpp>
#include <pagewalk/store/store.hpp>

#include <string>

#include <doctest/doctest.h>

// The expected values are those of release 0.1 on x86-64 Linux. Stored data depends on them.
namespace hash_test {
namespace {

using namespace pagewalk::detail;

TEST_CASE("hashes of every length are the same on every platform") {
    std::string text;
    std::uint64_t all = 0;
    for (unsigned i = 0; i < 300; ++i) {
        all = combine(all, hash_bytes(text));
        text += static_cast<char>(i * 37);
    }
    CHECK(all == 0xc1bf3f0ae5ef421a);
}

TEST_CASE("a checkpoint's text is the same on every platform") {
    const pagewalk::checkpoint saved({"https://api.example", "š", "a b", "x=1"}, "newest_seen",
                                     pagewalk::parse_instant("1969-12-31T23:59:59.25Z").to_string());
    CHECK(saved.to_string() ==
          "pagewalk-checkpoint/1 api=https://api.example scope=%C5%A1 resource=a%20b"
          " filter=x%3D1 policy=newest_seen mark=1969-12-31T23:59:59.25Z sum=838a66859a4d9ac3");
}

TEST_CASE("a stream's short id is that which release 0.2 gave") {
    CHECK(pagewalk::short_id({"https://api.example", "š", "a b", "x=1"}) == "07ee57ce02437622");
}

TEST_CASE("the product is the same without a 128-bit integer") {
    for (const std::uint64_t a : {std::uint64_t{0}, std::uint64_t{UINT32_MAX}, root2, root3, UINT64_MAX}) {
        for (const std::uint64_t b : {std::uint64_t{1}, std::uint64_t{1} << 32U, root5, root7, UINT64_MAX})
            CHECK(fold_by_halves(a, b) == fold(a, b));
    }
}

} // namespace
} // namespace hash_test
