// Defines what stream_owners.hpp declares.

#include <pagewalk/core/detail/hash.hpp>

#include <algorithm>
#include <utility>

namespace pagewalk::detail {

std::optional<stream_link> stream_owners::stored_link(const stream_link& like) const {
    for (stream_link& each : store_->links_under(like.parent, like.parent_key)) {
        if (each.list == like.list && each.variables == like.variables)
            return std::move(each);
    }
    return std::nullopt;
}

/// A link to an empty stream, which stands from a rename until the reconcile after it has ended.
inline stream_link reminder_for(stream_link renamed) {
    renamed.list += "#renamed";
    renamed.stream.filter +=
        cat({"#renamed-", to_hex(hash_bytes(cat({renamed.parent_key, " ", renamed.list})))});
    return renamed;
}

void stream_owners::note_reconciled(const stream_link& link) {
    if (const auto reminder = stored_link(reminder_for(link)))
        release(*reminder);
}

claim stream_owners::take(const stream_link& wanted, const stream_id& root, bool all_listed) {
    const stream_id& name = wanted.stream;
    const bool is_taken = taken_.contains(name);
    const auto granted = [&](claim how) {
        const bool is_first = taken_.insert(name).second;
        const bool has_turn = all_listed ? settled_.insert(name).second : is_first;
        return has_turn ? how : claim::shared;
    };
    if (store_ == nullptr || name == wanted.parent)
        return granted(claim::granted);
    const std::optional<stream_link> own = stored_link(wanted);
    if (own && own->stream == name)
        return granted(stored_link(reminder_for(wanted)) ? claim::renamed : claim::granted);

    std::vector<stream_link> others = store_->links_to(name);
    const auto is_rival = [&](const stream_link& other) {
        return (other.parent != wanted.parent || other.parent_key != wanted.parent_key) &&
               root_of(other.parent) == root;
    };
    const bool has_rival = !is_taken && std::any_of(others.begin(), others.end(), is_rival);
    const bool shares_own = own && (store_->links_to(own->stream).size() > 1 || taken_.contains(own->stream));
    if (!all_listed && (has_rival || is_taken || shares_own))
        return claim::contested;
    if (has_rival) {
        set_aside(name);
        others.clear();
    }
    // A checkpoint may be another parent's wherever one comes or goes.
    if (own) {
        store_->forget_checkpoint(own->stream);
        if (!shares_own && !is_taken && others.empty()) {
            if (!stored_link(reminder_for(wanted)))
                store_->link(reminder_for(wanted));
            if (store_->rename(own->stream, name))
                return granted(claim::renamed);
        }
        note_reconciled(wanted);
        release(*own);
    }
    if (own || !others.empty())
        store_->forget_checkpoint(name);
    store_->link(wanted);
    return granted(claim::granted);
}

/// Its parent may only have been missed, so the rows stay until that is removed, or asks for them again.
void stream_owners::set_aside(const stream_id& stream) {
    stream_id aside = stream;
    aside.filter += cat({"#former-", to_hex(unpredictable())});
    if (store_->rename(stream, aside))
        return;
    for (const stream_link& each : store_->links_to(stream))
        release(each);
}

stream_id stream_owners::root_of(stream_id stream) const {
    for (std::set<stream_id> passed; passed.insert(stream).second;) {
        const std::vector<stream_link> links = store_->links_to(stream);
        if (!links.empty() && links.front().parent != stream_id{})
            stream = links.front().parent;
    }
    return stream;
}

void stream_owners::release(const stream_link& link) {
    if (store_->links_to(link.stream).size() != 1) {
        store_->unlink(link);
        return;
    }
    if (taken_.erase(link.stream) > 0)
        before_erase(link.stream);
    settled_.erase(link.stream);
    release_under(link.stream, std::nullopt);
    after_erase(link, store_->erase(link.stream));
}

void stream_owners::release_under(const stream_id& parent, const std::optional<std::string>& key) {
    if (store_ == nullptr)
        return;
    for (const stream_link& each : store_->links_under(parent, key))
        release(each);
}

void stream_owners::sweep(const stream_id& parent, const std::set<std::string>& listed) {
    if (store_ == nullptr)
        return;
    for (const stream_link& each : store_->links_under(parent, std::nullopt)) {
        if (!listed.contains(each.parent_key) && !store_->has_row(parent, each.parent_key))
            release(each);
    }
}

} // namespace pagewalk::detail
