#include <support/check.hpp>

#include <memory>
#include <optional>

namespace row_traits_test {

struct parcel {
    std::string region;
    int number;
    std::optional<std::chrono::sys_seconds> scanned{};
    std::string state{};
};

} // namespace row_traits_test

template <>
struct pagewalk::row_traits<row_traits_test::parcel> {
    using parcel = row_traits_test::parcel;
    static std::string key(const parcel& each) { return each.region + '/' + std::to_string(each.number); }
    static constexpr auto version = &parcel::scanned;
    static constexpr auto content = &parcel::state;
};

template <>
struct pagewalk::row_traits<std::shared_ptr<row_traits_test::parcel>> {
    static constexpr auto key = &row_traits_test::parcel::number;
};

namespace row_traits_test {

using namespace check;

TEST_CASE("a trait may be a function, and a version may be optional") {
    const pagewalk::dedupe_memory memory;
    parcel read{"eu", 17};
    CHECK(pagewalk::key_of(read) == "eu/17");
    CHECK(memory.admit(read));
    CHECK_FALSE(memory.admit(read));
    read.scanned = std::chrono::sys_seconds(1s);
    CHECK(memory.admit(read));
    read.state = "lost";
    CHECK(memory.admit(read));
    CHECK_FALSE(memory.admit(read));
}

TEST_CASE("a member that only shares a trait's name is not taken for it") {
    struct receipt {
        int key;
        std::string version;
        std::vector<char> content;
        std::uint8_t change; // Coins.
    };
    static_assert(!pagewalk::detail::comparable_row<receipt>);
    const auto fetch = [](const pagewalk::position&) {
        return pagewalk::page<receipt>{.rows = {{1, "v", {}, 1}, {2, "v", {}, 2}}};
    };
    pagewalk::memory_store<receipt> mirror;
    const auto named = pagewalk::source(fetch, pagewalk::single_page(), {.stream = {.resource = "receipts"}});
    CHECK(pagewalk::sync(named, mirror).written == 2);
}

TEST_CASE("an address is never a row's content") {
    static_assert(pagewalk::keyed_row<std::shared_ptr<parcel>> &&
                  !pagewalk::detail::comparable_row<std::shared_ptr<parcel>>);
    struct note {
        int key;
        const char* content;
    };
    const pagewalk::dedupe_memory memory;
    std::string buffer = "old";
    CHECK(memory.admit(note{1, buffer.c_str()}));
    CHECK_FALSE(memory.admit(note{1, "old"}));
    buffer = "new";
    CHECK(memory.admit(note{1, buffer.c_str()}));
}

} // namespace row_traits_test
