// Defines what link_table.hpp declares.

namespace pagewalk::detail {

void link_table::link(const stream_link& link) {
    unlink(link);
    by_stream_[link.stream].insert(&(by_parent_[place_of(link)] = link));
}

void link_table::unlink(const stream_link& link) {
    const auto found = by_parent_.find(place_of(link));
    if (found == by_parent_.end())
        return;
    const auto owners = by_stream_.find(found->second.stream);
    owners->second.erase(&found->second);
    if (owners->second.empty())
        by_stream_.erase(owners);
    by_parent_.erase(found);
}

std::vector<stream_link> link_table::links_to(const stream_id& stream) const {
    std::vector<stream_link> all;
    if (const auto found = by_stream_.find(stream); found != by_stream_.end()) {
        for (const stream_link* each : found->second)
            all.push_back(*each);
    }
    return all;
}

std::vector<stream_link> link_table::links_under(const stream_id& parent,
                                                 const std::optional<std::string>& key) const {
    std::vector<stream_link> all;
    for (auto at = by_parent_.lower_bound({parent, key.value_or(""), {}, {}});
         at != by_parent_.end() && at->second.parent == parent && (!key || at->second.parent_key == key);
         ++at)
        all.push_back(at->second);
    return all;
}

void link_table::drop(const stream_id& stream) {
    for (const stream_link& each : links_to(stream))
        unlink(each);
    for (const stream_link& each : links_under(stream, std::nullopt))
        unlink(each);
}

void link_table::rename(const stream_id& from, const stream_id& to) {
    drop(to);
    for (stream_link& each : links_to(from)) {
        each.stream = to;
        link(each);
    }
    for (stream_link& each : links_under(from, std::nullopt)) {
        unlink(each);
        each.parent = to;
        link(each);
    }
}

} // namespace pagewalk::detail
