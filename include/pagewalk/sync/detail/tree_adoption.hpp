#pragma once

// Links the streams that a store holds from before it knew their tree, by what its stored parents give.

#include <pagewalk/sync/detail/tree_plan.hpp>
#include <pagewalk/sync/detail/tree_target.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace pagewalk::detail {

template <class Row>
class tree_adoption {
public:
    /// All must outlive it.
    tree_adoption(const tree_plan<Row>& plan, tree_target<Row>& target, const stream_owners& owners)
        : plan_(&plan), target_(&target), owners_(&owners) {}

    /// What the store calls the one child list that has no name.
    std::string unnamed;

    void adopt_root(std::size_t place, const branch<Row>& root) {
        const tree_list<Row>& list = plan_->lists[place];
        const stream_id& stream = root.source.plan->stream;
        if (list.name.empty()) {
            if (!recall_name(list, stream))
                adopt_below(list, stream, nullptr);
            return;
        }
        const stream_link link{
            {}, detail::cat({stream.api, " ", stream.scope}), list.name, root.variables, stream};
        for (const stream_link& each : target_->links_to(stream)) {
            if (each.parent_key == link.parent_key && each.list == link.list &&
                each.variables == link.variables)
                return;
        }
        adopt_below(list, stream, nullptr);
        target_->link(link); // Last, since it also says that this is done.
    }

private:
    /// Nothing if the parent lacks a value that its list needs.
    static std::optional<stream_id> stream_under(const branch<Row>& child, const lineage<Row>& above) try {
        return child.under(above).plan->stream;
    } catch (const error&) {
        return std::nullopt;
    }

    /// Several functions may give lists under the same parents. Each is known by a stream that it gives.
    bool recall_name(const tree_list<Row>& list, const stream_id& stream) {
        target_->each_row(stream, [&](const Row& parent) {
            const auto child = stream_under(plan_->lists[list.children.front()].branches.front(),
                                            access::make<lineage<Row>>(list.name, parent, nullptr));
            for (const stream_link& each : target_->links_under(stream, detail::parent_key(parent))) {
                if (each.list.starts_with('#') && each.stream == child)
                    unnamed = each.list;
            }
            return unnamed.empty();
        });
        const bool is_known = !unnamed.empty();
        if (!is_known)
            unnamed = detail::cat({"#", detail::to_hex(detail::unpredictable())});
        return is_known;
    }

    void adopt_below(const tree_list<Row>& list, const stream_id& stream,
                     const std::shared_ptr<const ancestor<Row>>& above) {
        if (list.children.empty())
            return;
        target_->each_row(stream, [&](const Row& parent) {
            const auto kept = std::make_shared<const ancestor<Row>>(list.name, parent, above);
            for (const std::size_t place : list.children) {
                const tree_list<Row>& below = plan_->lists[place];
                for (const branch<Row>& each : below.branches) {
                    const auto child =
                        stream_under(each, access::make<lineage<Row>>(list.name, parent, above.get()));
                    if (!child || child == stream)
                        continue;
                    const stream_link link{stream, detail::parent_key(parent),
                                           below.name.empty() ? unnamed : below.name, each.variables, *child};
                    const std::optional<stream_link> known = owners_->stored_link(link);
                    if (!known)
                        target_->link(link);
                    adopt_below(below, known ? known->stream : *child, kept);
                }
            }
            return true;
        });
    }

    const tree_plan<Row>* plan_;
    tree_target<Row>* target_;
    const stream_owners* owners_;
};

} // namespace pagewalk::detail
