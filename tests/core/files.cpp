#include "support/check.hpp"

namespace files_test {
namespace {

using namespace check;
using namespace pagewalk::detail;

TEST_CASE("a file is replaced and read byte for byte, under any name") {
    const folder home;
    const std::string path = home / "točka 漢";
    const std::string text = std::string("a\r\nb\n\x1A\0c", 8) + std::string(10'000, 'x');
    CHECK(!read_file(path, 100));
    replace_file(path, "an older and different text");
    replace_file(path, text);
    CHECK(read_file(path, text.size()) == text);
    CHECK(std::filesystem::exists(std::u8string(path.begin(), path.end())));
    remove_file(path);
    remove_file(path);
    CHECK(!read_file(path, 100));
}

TEST_CASE("a lock has one holder, and leaves no file") {
    const folder home;
    auto held = try_lock_file(home / "lock");
    CHECK(held != nullptr);
    CHECK(try_lock_file(home / "lock") == nullptr);
    held.reset();
    CHECK(!std::filesystem::exists(home / "lock"));
    CHECK(try_lock_file(home / "lock") != nullptr);
}

TEST_CASE("a file that cannot be made is named") {
    const folder home;
    is_error(failure([&] { replace_file(home / "no/file", "text"); }), error_kind::store, "no/file");
    is_error(failure([&] { return try_lock_file(home / "no/lock"); }), error_kind::store, "no/lock");
}

} // namespace
} // namespace files_test
