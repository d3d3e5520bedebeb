#pragma once

#include <pagewalk/store/stream_link.hpp>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace pagewalk::detail {

/// The links of a `tree_store`, in memory.
class link_table {
public:
    PAGEWALK_DECL void link(const stream_link& link);
    PAGEWALK_DECL void unlink(const stream_link& link);
    [[nodiscard]] PAGEWALK_DECL std::vector<stream_link> links_to(const stream_id& stream) const;
    [[nodiscard]] PAGEWALK_DECL std::vector<stream_link>
    links_under(const stream_id& parent, const std::optional<std::string>& key) const;

    PAGEWALK_DECL void drop(const stream_id& stream);
    PAGEWALK_DECL void rename(const stream_id& from, const stream_id& to);

private:
    using place = std::tuple<stream_id, std::string, std::string, std::string>;

    static place place_of(const stream_link& link) {
        return {link.parent, link.parent_key, link.list, link.variables};
    }

    std::map<place, stream_link> by_parent_;
    std::map<stream_id, std::set<const stream_link*>> by_stream_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/store/detail/link_table.ipp>
#endif
