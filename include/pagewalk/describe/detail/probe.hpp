#pragma once

#include <pagewalk/http/detail/reply_reader.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/source/detail/caps.hpp>
#include <pagewalk/source/detail/http_list.hpp>
#include <pagewalk/source/detail/mark_keeper.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Fetches single pages of a list, at any position, as a walk would ask for them and read them. What would
// fail a walk is recorded instead, for each part of the description apart.
namespace pagewalk::detail::describing {

struct seen_row {
    std::string key{}; ///< Its JSON if it has none.
    pagewalk::version version{};
    std::string json{};
};

/// One reply. A problem that is empty is none.
struct sample {
    position at{};
    std::string url{};
    int status = 0;
    std::string refusal{}; ///< The reply was an error, or no JSON. Nothing below is known then.
    pagewalk::headers headers{};
    std::string document{};
    std::vector<seen_row> rows{};
    page_facts facts{};
    std::string rows_problem{};
    std::string key_problem{};
    std::string version_problem{};
    std::string next_problem{};
    std::string mark_problem{};
    std::string signal_problem{};
    std::string signal_place{};
    bool is_absent = false;
    std::map<std::string, std::size_t> places{}; ///< The first in `rows` of each key.

    [[nodiscard]] const seen_row* find(const std::string& key) const {
        const auto found = places.find(key);
        return found == places.end() ? nullptr : &rows[found->second];
    }
    /// Why it gave no rows, if that was a fault.
    [[nodiscard]] const std::string& fault() const { return refusal.empty() ? rows_problem : refusal; }
};

class probe {
public:
    /// `settings` must outlive it.
    probe(const http_source& source, const options& settings)
        : list_(access::state(source)),
          plan_(parts_of(source).plan),
          cursor_(plan_->cursor->clone()),
          settings_(&settings),
          began_(settings.runtime.now()),
          exchange_(list_->via().api, settings, counts_),
          reader_(list_->via().api, list_->layout(), true) {}
    probe(const probe&) = delete;
    probe& operator=(const probe&) = delete;
    ~probe() = default;

    [[nodiscard]] const walk_plan& plan() const { return *plan_; }
    [[nodiscard]] std::string without_secrets(std::string_view text) const {
        return exchange_.hidden().hide(text);
    }

    /// `query` is set over the request's own. Throws what no setting can mend, such as a denial.
    sample fetch(const position& at, const std::vector<name_value>& query = {}) {
        sample got{.at = at};
        try {
            request question = list_->ask(within_span(at), settings_->cancel, began_);
            cursor_->write(at, question);
            for (const name_value& each : query)
                question.url = with_query(question.url, each.name, each.value);
            list_->choose_method(question);
            got.url = question.url;
            exchange_.begin(std::move(question), list_->where().form);
            for (bool failed_before = false; !attempt(got, failed_before);) {
            }
        } catch (const error& problem) {
            const error whole = exchange_.finish(problem.details());
            const error_kind kind = problem.kind();
            if (kind == error_kind::transport || kind == error_kind::denied ||
                kind == error_kind::throttled || kind == error_kind::cancelled)
                throw error(whole);
            got.refusal = whole.what();
            got.is_absent = kind == error_kind::absent;
        }
        return got;
    }

private:
    /// Under `cap.span` a request needs both bounds. One that has neither asks for the latest range.
    [[nodiscard]] position within_span(position at) const {
        if (plan_->cap.span == duration::zero() || plan_->traits.versions != version_kind::time)
            return at;
        const duration span = usable_span(*plan_);
        if (!at.until)
            at.until = at.since ? at.since.time() + span : began_;
        if (!at.since)
            at.since = at.until.time() - span;
        return at;
    }

    /// Returns whether there is a reply. A server's error is tried twice only, as the request may be its
    /// cause.
    bool attempt(sample& into, bool& failed_before) {
        if (const duration delay = exchange_.prepare(); delay > duration::zero()) {
            sleep(*settings_, delay);
            return false;
        }
        response answer;
        try {
            list_->via().send(exchange_.wire(), answer);
        } catch (error& problem) {
            exchange_.landed({});
            exchange_.retry_or_rethrow(problem);
            return false;
        }
        exchange_.landed(answer.headers);
        if (exchange_.redirect_or_refresh(answer))
            return false;
        into.status = answer.status;
        page_bytes page;
        try {
            record(reader_.read(answer, page, exchange_, settings_->runtime.now()), page, into);
            return true;
        } catch (const error& problem) {
            error_details fault = as_fault(problem.details(), answer.status);
            if (fault.kind != error_kind::throttled && fault.kind != error_kind::token_expired &&
                std::exchange(failed_before, true))
                fault.transient = false;
            exchange_.retry(std::move(fault));
            return false;
        }
    }

    void record(const reply_state& state, const page_bytes& page, sample& into) {
        into.headers = state.headers;
        into.document = state.body.document;
        into.facts.time = reader_.server_time();
        auto problem = page.problems.begin();
        for (std::size_t i = 0; i < page.ids.size(); ++i) {
            const row_id& id = page.ids[i];
            const std::string json(page.texts[i]);
            into.rows.push_back(
                {id.key.empty() || id.unusable ? json : std::string(id.key), id.version, json});
            into.places.emplace(into.rows.back().key, i);
            if (id.unusable) {
                const std::string_view why = *problem++;
                std::string& first = why.starts_with("row ") ? into.version_problem : into.key_problem;
                first = first.empty() ? std::string(why) : first;
            }
        }
        const auto seen = access::make<reply>(state);
        std::string place;
        const auto noting = [&place](std::string& note, const auto& work) {
            try {
                work();
            } catch (const error& caught) {
                note = caught.what();
                place = caught.details().path;
            }
        };
        noting(into.rows_problem, [&] { reader_.require_rows(state, list_->where().rows_optional); });
        noting(into.signal_problem,
               [&] { list_->read(seen, into.at.page == 1 && !into.at.token, into.facts); });
        into.signal_place = place;
        noting(into.next_problem, [&] { cursor_->read(seen, into.facts); });
        if (plan_->policy)
            noting(into.mark_problem, [&] { plan_->policy->clone()->read(seen, into.facts); });
    }

    std::shared_ptr<const http_list> list_;
    std::shared_ptr<const walk_plan> plan_;
    std::unique_ptr<erased_cursor> cursor_;
    const options* settings_;
    instant began_;
    report counts_;
    exchange exchange_;
    reply_reader reader_;
};

} // namespace pagewalk::detail::describing
