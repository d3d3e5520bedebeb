#pragma once

#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/sync/reconcile_settings.hpp>

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk {

struct stream_failure {
    stream_id stream{};       ///< Empty if the parent's row gives none.
    std::string parent_key{}; ///< Empty at the top of the tree.
    error problem;
    std::exception_ptr exception{}; ///< `problem` as it was thrown, with its own class.
};

/// The sums over one list's streams. `completeness` is the weakest, and `kept_because` the first.
struct list_report : reconcile_report {
    std::string name{};
    std::string parent{};
    std::uint64_t streams = 0;
    std::vector<stream_failure> failures{};
    bool stopped = false; ///< Every stream has failed in a way that only a person can mend.
};

/// The sums over all lists, and those of each. A parent comes before its children.
struct tree_report : reconcile_report {
    std::vector<list_report> lists{};
};

/// Some streams of a tree have failed, and the others were kept. Its details are those of the first.
class tree_error : public error {
public:
    tree_error(error_details first, tree_report done)
        : error(std::move(first)), done_(std::make_shared<const tree_report>(std::move(done))) {}

    [[nodiscard]] const tree_report& report() const noexcept { return *done_; }

private:
    std::shared_ptr<const tree_report> done_;
};

namespace detail {

template <>
struct printer<stream_failure> {
    static std::string text(const stream_failure& failed) {
        return cat({failed.stream.to_string(), ": ", to_string(failed.problem)});
    }
};

template <>
struct printer<list_report> {
    static std::string text(const list_report& list) {
        return cat({list.name, ": streams ", list.streams, ", failed ", list.failures.size(), ", ",
                    printer<reconcile_report>::text(list)});
    }
};

/// The sums, and then a line for each list.
template <>
struct printer<tree_report> {
    static std::string text(const tree_report& done) {
        std::string lines = printer<reconcile_report>::text(done);
        for (const list_report& each : done.lists)
            lines += cat({"\n  ", to_string(each)});
        return lines;
    }
};

} // namespace detail
} // namespace pagewalk
