// Defines what row_count.hpp declares.

#include <unordered_map>

namespace pagewalk::detail {

bool in_other_order(const window_prints& earlier, const window_prints& later, std::size_t known,
                    bool rows_differ) {
    const std::vector<std::uint64_t>& first = rows_differ ? earlier.identities : earlier.exact;
    const std::vector<std::uint64_t>& second = rows_differ ? later.identities : later.exact;
    if (known < 2 || (known <= first.size() && std::equal(first.end() - static_cast<std::ptrdiff_t>(known),
                                                          first.end(), second.begin())))
        return false;
    std::unordered_map<std::uint64_t, std::size_t> place_in_earlier;
    for (std::size_t i = 0; i < first.size(); ++i)
        place_in_earlier.emplace(first[i], i);
    std::size_t reached = 0;
    for (const std::uint64_t print : second) {
        if (const auto found = place_in_earlier.find(print); found != place_in_earlier.end()) {
            if (found->second < reached)
                return true;
            reached = found->second;
        }
    }
    return false;
}

} // namespace pagewalk::detail
