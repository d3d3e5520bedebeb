#include "support/served_list.hpp"

#include <atomic>
#include <cstdlib>
#include <new>
#include <set>

#include <malloc.h>

namespace memory_use_test {
namespace {

std::atomic<std::size_t> allocations = 0;
std::atomic<std::size_t> live_bytes = 0;

} // namespace
} // namespace memory_use_test

// These count for the whole program.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    void* block = std::malloc(size);
    ++memory_use_test::allocations;
    memory_use_test::live_bytes += malloc_usable_size(block);
    return block;
}

void* operator new(std::size_t size) {
    if (void* block = operator new(size, std::nothrow))
        return block;
    throw std::bad_alloc();
}

void operator delete(void* block) noexcept {
    memory_use_test::live_bytes -= malloc_usable_size(block);
    std::free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
    operator delete(block);
}

// ASan's own array forms would not call those above.
void* operator new[](std::size_t size) {
    return operator new(size);
}

void* operator new[](std::size_t size, const std::nothrow_t& tag) noexcept {
    return operator new(size, tag);
}

void operator delete[](void* block) noexcept {
    operator delete(block);
}

void operator delete[](void* block, std::size_t /*size*/) noexcept {
    operator delete(block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace memory_use_test {
namespace {

using namespace check;

/// The allocations of the last four of twelve pages, with all that a reader does to each row.
std::size_t allocations_once_warm(std::uint64_t page_size) {
    std::vector<std::string> pages(12);
    for (std::uint64_t i = 0; i < pages.size() * page_size; ++i) {
        std::string& page = pages[i / page_size];
        page += (page.empty() ? R"({"id":")" : R"(,{"id":")") + pagewalk::testing::record{i}.key() +
                R"(","v":1,"name":"a name that is long and has \"escapes\""})";
    }
    served_list list(pages);
    std::size_t read = 0;
    std::size_t before = 0;
    std::size_t bytes = 0;
    for (const pagewalk::row& row : pagewalk::rows(list.source(), {.remember = 500}) | pagewalk::dedupe) {
        if (++read == 8 * page_size)
            before = allocations;
        bytes += row.get<std::string_view>("/name").size();
    }
    const std::size_t made = allocations - before;
    CHECK(bytes == 12 * page_size * 37);
    return made;
}

TEST_CASE("memory: once warm, a page of 2,000 rows allocates no more often than one of 200") {
    const std::size_t few = allocations_once_warm(200);
    CHECK(few > 0); // The requests do, which shows that the count works.
    CHECK(allocations_once_warm(2'000) <= few);
}

TEST_CASE("memory: a remembered UUID key takes at most 80 bytes, however many pass") {
    for (const std::size_t keys : {10'000U, 11'000U, 16'384U, 44'000U}) {
        const std::size_t before = live_bytes;
        pagewalk::detail::latest_reads table(keys);
        for (std::uint64_t i = 0; i < 2 * keys; ++i)
            table.admit(pagewalk::testing::record{i}.key(), 0);
        const std::size_t used = live_bytes - before;
        CAPTURE(keys);
        CHECK(used > 36 * keys);
        CHECK(used <= 80 * keys);
        CHECK(table.contains(pagewalk::testing::record{keys}.key()));
    }
}

TEST_CASE("memory: keys that are made to collide without the table's seed spread over its buckets") {
    const pagewalk::detail::latest_reads table(4'096);
    std::set<std::uint64_t> unseeded;
    std::set<std::uint64_t> buckets;
    for (std::uint64_t i = 0; i < 4'096; ++i) {
        // The first word cancels one factor of the product that absorbs the second.
        const auto key = std::bit_cast<std::array<char, 16>>(std::array{pagewalk::detail::root2, i});
        unseeded.insert(pagewalk::detail::hash_bytes({key.data(), key.size()}));
        buckets.insert(table.hash({key.data(), key.size()}) % 4'096);
    }
    CHECK(unseeded.size() == 1);
    CHECK(buckets.size() > 2'300); // Chance fills 63%.
}

} // namespace
} // namespace memory_use_test
