#include "support/check.hpp"

#include <cstdint>

namespace version_test {
namespace {

using namespace check;

using pagewalk::version;

TEST_CASE("zero is a version, and no version is less than any") {
    CHECK(static_cast<bool>(version(0)));
    CHECK(!version());
    CHECK(version() < version(INT64_MIN));
    CHECK(version() < version(pagewalk::instant::min()));
    CHECK(version(0) != version(pagewalk::instant()));
}

TEST_CASE("a version survives its text") {
    for (const version each : {version(), version(0), version(INT64_MIN), version(INT64_MAX),
                               version(pagewalk::instant::min()), version(pagewalk::instant::max())})
        CHECK(pagewalk::detail::read_version(each.to_string()) == each);
}

TEST_CASE("a version of the wrong kind or size is refused") {
    is_error(failure([] { return version(7).time(); }), error_kind::bad_row, "not an instant");
    is_error(failure([] { return version().number(); }), error_kind::bad_row, "not an integer");
    is_error(failure([] { return version(UINT64_MAX); }), error_kind::bad_row, "does not fit");
}

TEST_CASE("a margin stops at the lowest version") {
    using pagewalk::detail::earlier;
    CHECK(earlier(INT64_MIN + 2, {}, 5) == version(INT64_MIN));
    CHECK(earlier(pagewalk::instant::min() + 1s, 5min, 0) == version(pagewalk::instant::min()));
    CHECK(earlier(10, {}, 3) == version(7));
}

} // namespace
} // namespace version_test
