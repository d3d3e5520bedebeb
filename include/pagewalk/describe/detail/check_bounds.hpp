#pragma once

#include <pagewalk/describe/detail/survey.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// The claims about `since` and `until`: a bound keeps a known row at that row's own version, and drops it
// once it is moved past. A filter only takes rows away, so a row with few others in front of it that the
// bound keeps must be in the first page.
namespace pagewalk::detail::describing {

class bound_test {
public:
    /// `lower` tests `since`, and else `until`. With `as_rows`, bounds are spelled as the rows' versions are.
    bound_test(survey& on, bool lower, bool as_rows) : on_(&on), lower_(lower), as_rows_(as_rows) {}

    finding run() {
        const std::vector<known_row> pivots = choose_pivots();
        if (pivots.empty())
            return result(verdict::untested, "no row that was read has a version");
        unsigned kept = 0;
        for (const known_row& pivot : pivots) {
            finding found = keeps(pivot);
            if (found.verdict == verdict::fails)
                return found;
            if (found.verdict == verdict::holds && ++kept == 2)
                break;
        }
        const seen_row& known =
            on_->first.rows.front().version ? on_->first.rows.front() : *pivots.front().row;
        const version past = moved(known.version, 2);
        const sample got = fetch(past, known);
        if (const std::string stray = strays(got, past); !stray.empty())
            return result(verdict::fails, stray);
        if (kept == 0)
            return result(verdict::untested,
                          "each row that was asked for had changed, or lay past the first page");
        return result(
            verdict::holds,
            cat({"it keeps a row at its own version, and drops ", lower_ ? "older" : "newer", " ones",
                 as_rows_ ? ", once the bound is spelled as the rows' versions are" : ""}));
    }

private:
    struct known_row {
        const seen_row* row;
        const sample* page;
    };

    [[nodiscard]] const char* name() const { return lower_ ? "since" : "until"; }
    [[nodiscard]] bool passes(const version& row, const version& bound) const {
        return lower_ ? row >= bound : row <= bound;
    }

    [[nodiscard]] finding result(verdict found, std::string text, std::string_view setting = {}) const {
        return {name(), found, std::move(text),
                found == verdict::fails ? cat({"endpoint.", setting.empty() ? name() : setting}) : ""};
    }

    /// Rows that a bound at their version lets few others pass with, each the first of its tie. The most
    /// recently edited are the ones that show a filter on another field.
    [[nodiscard]] std::vector<known_row> choose_pivots() const {
        std::vector<known_row> all;
        for (const sample& page : on_->walked.pages) {
            for (const seen_row& each : page.rows) {
                if (each.version)
                    all.push_back({&each, &page});
            }
        }
        std::sort(all.begin(), all.end(), [this](const known_row& a, const known_row& b) {
            if (a.row->version != b.row->version)
                return passes(a.row->version, b.row->version);
            return a.page != b.page ? a.page < b.page : a.row < b.row;
        });
        all.resize(std::min(all.size(), (on_->first.rows.size() + 1) / 2));
        all.erase(std::unique(all.begin(), all.end(),
                              [](const known_row& a, const known_row& b) {
                                  return a.row->version == b.row->version;
                              }),
                  all.end());
        // A row that holds its version twice may never have been edited.
        const auto edited = std::find_if(all.begin(), all.end(), [this](const known_row& each) {
            const std::string text = on_->server.plan().version_text(each.row->json);
            return each.row->json.find(text) == each.row->json.rfind(text);
        });
        if (edited != all.end())
            std::iter_swap(all.begin(), edited);
        if (all.size() > 4)
            all = {all.front(), all.back(), all[all.size() / 2], all[all.size() / 4]};
        return all;
    }

    /// A bound that is that many steps tighter. One step is what an obedient server may be off by.
    [[nodiscard]] version moved(const version& bound, int steps) const {
        const int signed_steps = lower_ ? steps : -steps;
        if (bound.kind() == version_kind::integer)
            return std::clamp(bound.number(), INT64_MIN + 4, INT64_MAX - 4) + signed_steps;
        return std::clamp(bound.time() + (on_->server.plan().since_slack * signed_steps), instant::min(),
                          instant::max());
    }

    sample fetch(const version& bound, const seen_row& model) {
        position at = on_->top();
        (lower_ ? at.since : at.until) = bound;
        if (as_rows_)
            at.notes.spelling.like = on_->server.plan().version_text(model.json);
        return on_->server.fetch(at);
    }

    /// Says which row the bound should have dropped, if one is there.
    [[nodiscard]] std::string strays(const sample& got, const version& bound) const {
        for (const seen_row& each : got.rows) {
            if (each.version && !passes(each.version, moved(bound, -1)))
                return cat({"with the bound at ", bound.to_string(), ", the server still lists ",
                            row_name(each), " of ", each.version.to_string(),
                            ": it ignores the parameter, or takes it in the other direction, ",
                            "in another zone, or in coarser steps (`bounds.resolution`)"});
        }
        return {};
    }

    /// Whether the page ends beyond the row's place in the declared order.
    [[nodiscard]] bool goes_past(const sample& got, const seen_row& row) const {
        const version last = got.rows.empty() ? version() : got.rows.back().version;
        return last && on_->list.order != order::other &&
               (on_->list.order == order::oldest_first ? last > row.version : last < row.version);
    }

    finding keeps(const known_row& pivot) {
        const seen_row& wanted = *pivot.row;
        // Asked for twice, with a read in between that shows the row to be as it was.
        for (const bool confirmed : {false, true}) {
            const sample got = fetch(wanted.version, wanted);
            if (!got.fault().empty())
                return result(verdict::fails, got.fault());
            if (const std::string stray = strays(got, wanted.version); !stray.empty())
                return result(verdict::fails, stray);
            const seen_row* found = got.find(wanted.key);
            if (found != nullptr && found->version == wanted.version)
                return result(verdict::holds, {});
            if (found != nullptr || (got.rows.size() >= on_->first.rows.size() && !goes_past(got, wanted)) ||
                (!confirmed && !is_unchanged(pivot)))
                return result(verdict::untested, {});
        }
        if (!is_unchanged(pivot))
            return result(verdict::untested, {});
        const std::string lost = cat(
            {row_name(wanted), " is left out by a bound at its own version, ", wanted.version.to_string()});
        if (on_->list.where.bounds.inclusive &&
            fetch(moved(wanted.version, -1), wanted).find(wanted.key) != nullptr)
            return result(verdict::fails, cat({lost, ", but not by a wider one"}), "bounds.inclusive");
        return result(verdict::fails,
                      cat({lost, ": the server filters by another field, in another zone, or needs "
                                 "another spelling (`bounds.pattern`)"}));
    }

    bool is_unchanged(const known_row& pivot) {
        const sample again = on_->server.fetch(pivot.page->at);
        const seen_row* found = again.find(pivot.row->key);
        return found != nullptr && found->version == pivot.row->version;
    }

    survey* on_;
    bool lower_;
    bool as_rows_;
};

/// A walk falls back on the rows' own spelling, so a claim that holds only in that is true.
inline void check_bound(survey& on, bool lower) {
    if (!(lower ? on.list.where.since : on.list.where.until))
        return;
    finding found = bound_test(on, lower, false).run();
    const version_layout& versions = on.list.versions;
    if (found.verdict != verdict::holds && versions.kind == version_kind::time &&
        on.list.where.bounds.pattern.empty() && versions.format.unit == time_unit::rfc3339 &&
        versions.format.pattern.empty()) {
        finding respelled = bound_test(on, lower, true).run();
        if (respelled.verdict != verdict::fails || respelled.setting.ends_with("inclusive"))
            found = std::move(respelled);
    }
    found.text = on.server.without_secrets(found.text);
    on.findings.push_back(std::move(found));
}

} // namespace pagewalk::detail::describing
