#pragma once

// With many requests in flight, pages are not handed over in the order that the server read them. This keeps
// a reply that waited from putting an earlier read of a row over a later one.

#include <pagewalk/core/detail/latest_reads.hpp>
#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/core/page.hpp>
#include <pagewalk/source/detail/lane.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace pagewalk::detail {

class read_order {
public:
    /// Two reads that overlapped in time have no "later", and the greater version stands. If they tie, the
    /// row changed within its version's tick, so during this walk, and the next run's margin brings it again.
    PAGEWALK_NOINLINE void drop_earlier_reads(std::span<const row_id> rows, const read_span& when,
                                              std::vector<std::uint32_t>& kept, latest_reads& memory) {
        std::erase_if(kept, [&](std::uint32_t i) {
            const row_id& id = rows[i];
            const auto found = handed_.find(std::string(id.key));
            if (found == handed_.end() || when.sent > found->second.when.arrived ||
                (id.version > found->second.version && when.arrived > found->second.when.sent) ||
                !applies(rule::later_read_wins))
                return false;
            memory.admit(id.key, found->second.digest);
            return true;
        });
        if (handed_.size() > prune_at_) {
            std::erase_if(handed_,
                          [&when](const auto& each) { return each.second.when.arrived < when.oldest_open; });
            prune_at_ = (handed_.size() * 2) + 1024;
        }
        for (std::size_t k = 0; when.oldest_open < when.arrived && k < kept.size(); ++k) {
            if (const row_id& id = rows[kept[k]]; !id.key.empty())
                handed_.insert_or_assign(std::string(id.key), read{id.version, digest(id), when});
        }
    }

private:
    struct read {
        pagewalk::version version;
        std::uint64_t digest;
        read_span when;
    };

    std::unordered_map<std::string, read> handed_; // Only while an open request is older than them.
    std::size_t prune_at_ = 0;
};

} // namespace pagewalk::detail
