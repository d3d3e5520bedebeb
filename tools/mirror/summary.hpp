#pragma once

#include "arguments.hpp"
#include "console.hpp"
#include "selection.hpp"

#include <pagewalk/sync/tree_report.hpp>

#include <fstream>
#include <optional>
#include <span>
#include <string>

namespace mirror {

/// Tells what a run came to: in words, and under `--summary` as a line of JSON for each list.
class summary {
public:
    /// `out` must outlive it.
    summary(const arguments& given, const selection& chosen, console& out);

    /// Each list's parent is among `lists`, and comes before it.
    void tell(std::span<const pagewalk::list_report> lists, bool reconciled);

private:
    void tell_tree(std::span<const pagewalk::list_report* const> lists, bool reconciled);
    void write(const pagewalk::list_report& list, bool reconciled);

    console* out_;
    bool has_labels_;
    bool dry_run_;
    std::optional<std::string> path_;
    std::ofstream file_;
};

} // namespace mirror
