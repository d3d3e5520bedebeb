#include "summary.hpp"

#include "text.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <vector>

namespace mirror {

namespace {

const char* outcome_of(const pagewalk::list_report& list) {
    if (list.stopped)
        return "stopped";
    return list.failures.empty() ? "done" : "failed";
}

} // namespace

summary::summary(const arguments& given, const selection& chosen, console& out)
    : out_(&out),
      has_labels_(chosen.lists.size() > 1),
      dry_run_(given.has("--dry-run")),
      path_(given.find("--summary")) {
    if (path_ == "-" && given.has("--print"))
        throw usage_error("--print and --summary cannot both write to standard output");
    if (path_ && path_ != "-")
        file_.open(*path_, std::ios::app);
    if (!file_)
        throw usage_error("cannot write to the file of --summary");
}

void summary::tell(std::span<const pagewalk::list_report> lists, bool reconciled) {
    std::vector<std::vector<const pagewalk::list_report*>> trees;
    std::map<std::string_view, std::size_t> tree_of;
    for (const pagewalk::list_report& list : lists) {
        tree_of[list.name] = list.parent.empty() ? trees.size() : tree_of.at(list.parent);
        (list.parent.empty() ? trees.emplace_back() : trees[tree_of[list.name]]).push_back(&list);
        if (path_)
            write(list, reconciled);
    }
    for (const auto& each : trees)
        tell_tree(each, reconciled);
}

void summary::tell_tree(std::span<const pagewalk::list_report* const> lists, bool reconciled) {
    const pagewalk::list_report& top = *lists.front();
    pagewalk::reconcile_report sum = top;
    std::string label = top.name;
    for (const pagewalk::list_report* list : lists.subspan(1)) {
        sum += *list;
        label += (label == top.name ? " and their " : ", ") + list->name;
    }
    label = has_labels_ ? label + ": " : "";
    if (top.failures.size() < top.streams) {
        out_->summarise(sum.walk, label);
        if (reconciled)
            out_->say(label + std::to_string(sum.missing) + " missing, " + std::to_string(sum.differing) +
                      " differing, " + std::to_string(sum.surplus) + " no longer listed, " +
                      std::to_string(sum.walk.removed) + " removed" + (dry_run_ ? " (dry run)" : ""));
    }
    for (const pagewalk::list_report* list : lists) {
        const std::string own = has_labels_ ? list->name + ": " : "";
        if (!list->kept_because.empty())
            out_->say(own + "rows that are no longer listed stay: " + list->kept_because);
        if (const std::uint64_t count = list->walk.unlisted; count > 0)
            out_->say(own + std::to_string(count) + (count == 1 ? " stored row is" : " stored rows are") +
                      " no longer listed; `reconcile` removes what was deleted");
        for (const pagewalk::stream_failure& each : list->failures)
            out_->say((list->parent.empty() ? own : list->name + " of " + excerpt(each.parent_key) + ": ") +
                      each.problem.what());
    }
}

void summary::write(const pagewalk::list_report& list, bool reconciled) {
    const pagewalk::report& walk = list.walk;
    std::string line =
        '{' + json_member("list", list.name) + ',' + json_member("verb", reconciled ? "reconcile" : "sync") +
        ',' + json_member("ended", pagewalk::instant(std::chrono::system_clock::now()).to_string()) + ',' +
        json_member("outcome", outcome_of(list)) + ',' +
        json_member("completeness", to_string(walk.completeness)) + ',' + json_member("reason", walk.reason) +
        ',' + json_member("kept_because", list.kept_because);
    for (const auto& [name, count] :
         std::initializer_list<std::pair<std::string, std::uint64_t>>{{"streams", list.streams},
                                                                      {"requests", walk.requests},
                                                                      {"retries", walk.retries},
                                                                      {"rows", walk.rows},
                                                                      {"written", walk.written},
                                                                      {"removed", walk.removed},
                                                                      {"set_aside", walk.set_aside},
                                                                      {"absent", walk.absent + walk.vanished},
                                                                      {"unlisted", walk.unlisted},
                                                                      {"missing", list.missing},
                                                                      {"differing", list.differing},
                                                                      {"surplus", list.surplus}})
        line += ",\"" + name + "\":" + std::to_string(count);
    line += ",\"failures\":[";
    for (const pagewalk::stream_failure& each : list.failures)
        line += (line.back() == '[' ? "{" : ",{") +
                json_member("parent", pagewalk::printable(each.parent_key)) + ',' +
                json_member("error", each.problem.what()) + '}';
    line += "]}";
    if (path_ == "-") {
        out_->print(line);
        out_->flush();
    } else if (!(file_ << line + '\n' << std::flush)) {
        throw std::runtime_error("cannot write to the file of --summary");
    }
}

} // namespace mirror
