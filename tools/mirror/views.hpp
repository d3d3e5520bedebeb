#pragma once

#include "console.hpp"
#include "selection.hpp"

#include <chrono>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

namespace mirror {

/// The views of a selection's lists, and the values that do not fit them.
template <class Store>
class views {
public:
    /// All must outlive it.
    views(const selection& chosen, Store& store, pagewalk::sql_dialect dialect, console& out)
        : chosen_(&chosen), store_(&store), dialect_(dialect), out_(&out) {}

    void define() {
        for (const std::string& list : chosen_->lists) {
            const std::string select = chosen_->described ? chosen_->described->select(list, dialect_) : "";
            if (!select.empty() && store_->define_view(list, select))
                note_change(list);
        }
    }

    void note_change(const std::string& list) {
        if (chosen_->described)
            changed_.insert(list);
    }

    /// Counts in each list that has changed, which reads all of it.
    void report() {
        const auto start = std::chrono::steady_clock::now();
        for (const std::string& list : std::exchange(changed_, {})) {
            const std::string select = chosen_->described->select_misfits(list, dialect_);
            if (select.empty())
                continue;
            for (const auto& [column, count] : store_->count_misfits(select))
                say(list, column, count);
        }
        const auto end = std::chrono::steady_clock::now();
        next_report_ = end + (20 * (end - start));
    }

    /// For a run with no end, of which counting takes a twentieth at most.
    void report_if_due() {
        if (std::chrono::steady_clock::now() >= next_report_)
            report();
    }

private:
    void say(const std::string& list, const std::string& column, std::uint64_t count) {
        out_->say(list + ": " + std::to_string(count) + (count == 1 ? " value does" : " values do") +
                  " not fit the type of the column \"" + column + "\", and the view shows NULL");
    }

    const selection* chosen_;
    Store* store_;
    pagewalk::sql_dialect dialect_;
    console* out_;
    std::set<std::string> changed_;
    std::chrono::steady_clock::time_point next_report_;
};

} // namespace mirror
