// Defines what entropy.hpp declares.

#ifdef _WIN32
#include <random>
#else
#include <chrono>

#include <sys/types.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/random.h>
#endif
#endif

namespace pagewalk::detail {

std::uint64_t unpredictable() {
#ifdef _WIN32
    std::random_device system;
    return (std::uint64_t{system()} << 32U) | system();
#else
    std::uint64_t value = 0;
    if (::getentropy(&value, sizeof value) == 0)
        return value;
    // Some sandboxes forbid the call.
    return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
#endif
}

} // namespace pagewalk::detail
