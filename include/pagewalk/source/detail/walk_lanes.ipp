// Which pages the engine asks for: the next of each lane, and those that a cursor can name ahead.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>

namespace pagewalk::detail {

/// Tickets of pages that are read ahead come from the cursor, and lie apart from the engine's own.
constexpr std::uint64_t ticket_ahead(std::uint64_t first_ticket, std::uint64_t of_cursor) {
    return (first_ticket << 40U) + of_cursor;
}

void walk_engine::give_ticket(lane& which) {
    which.ticket =
        which.at.notes.ticket != 0 ? ticket_ahead(first_ticket_, which.at.notes.ticket) : ++tickets_;
}

walk_engine::lane& walk_engine::lane_of(std::uint64_t ticket) {
    if (probe_ && probe_->ticket == ticket)
        return *probe_;
    const auto found = std::find_if(lanes_.begin(), lanes_.end(),
                                    [ticket](const lane& each) { return each.ticket == ticket; });
    return found != lanes_.end() ? *found : lanes_.front(); // Only a single lane reads ahead.
}

const std::vector<page_call>& walk_engine::calls() {
    calls_.clear();
    if (may_slice_ && filter_.allows_marks())
        split_lanes();
    const auto add = [this](std::uint64_t ticket, position& at, bool due) {
        at.notes.spelling = filter_.spelling();
        calls_.push_back({ticket, &at, due});
    };
    if (probe_)
        add(probe_->ticket, probe_->at, true);
    std::size_t running = 0;
    std::ptrdiff_t urgent = 0;
    for (auto each = lanes_.begin(); each != lanes_.end() && (!probe_ || (width_ > 1 && plan_->reads_ahead));
         ++each) {
        if (plan_->cap.span != duration::zero() && !each->fits_span) {
            // Until the filter has passed its test, a slice might have to be read again.
            if (running >= (may_slice_ && filter_.allows_marks() ? width_ : 1))
                continue;
            fit_span(each);
        }
        add(each->ticket, each->at, !probe_);
        ++running;
        // A slice's first page tells whether it must be split, which is best known early.
        if (plan_->traits.order == order::other && !probe_ && each->range.pages == 0)
            std::rotate(calls_.begin() + urgent++, calls_.end() - 1, calls_.end());
    }
    if (width_ > 1 && plan_->reads_ahead && !lanes_.empty()) {
        // A slow reply holds back those after it, so more may wait than can be in flight.
        ahead_.clear();
        lanes_.front().cursor->ahead(lanes_.front().at, wanted_->stops_early ? width_ - 1 : (2 * width_) - 1,
                                     ahead_);
        for (position& each : ahead_)
            add(ticket_ahead(first_ticket_, each.notes.ticket), each, false);
        has_read_ahead_ = has_read_ahead_ || !ahead_.empty();
        report_.serial_because = has_read_ahead_ || pages_with_rows_ < 3
                                     ? ""
                                     : "no window can overlap the one before: the page size is fixed, "
                                       "`overlap` is 0, or the rows have no key";
    }
    return calls_;
}

void walk_engine::write(const page_call& call, request& into) {
    if (policy_ && (!probe_ || probe_->ticket != call.ticket))
        policy_->write(*call.at, into);
    lane_of(call.ticket).cursor->write(*call.at, into);
}

void walk_engine::read(std::uint64_t ticket, const reply& answer, page_facts& facts) {
    lane_of(ticket).cursor->read(answer, facts);
    if (policy_ && !probe_)
        policy_->read(answer, facts);
}

std::string_view walk_engine::why_no_slices() const {
    if (width_ == 1)
        return "a function source is called for one page at a time";
    if (plan_->misses_no_change)
        return "the checkpoint is the server's own token, which cannot be split";
    if (plan_->traits.versions != version_kind::time || plan_->versions_may_lack)
        return "its pages cannot be read ahead, and slices need a timestamp in every row";
    if (!plan_->filters_since || (plan_->traits.order != order::oldest_first && !plan_->filters_until))
        return "its pages cannot be read ahead, and slices need `since` and `until`, or `since` on an "
               "oldest-first "
               "list";
    if (wanted_->stops_early || resumed_)
        return "slices come in no order, so a range that is limited or resumed has none";
    return {};
}

void walk_engine::split_lanes() {
    const order sorted = plan_->traits.order;
    const instant now = first_.until ? std::min(first_.until.time(), clock_.about()) : clock_.about();
    const double fewest = fewest_pages_to_split(sorted);
    // In no order there is no second chance, so a slice is split though no request is idle, up to a bound on
    // what that can waste.
    while (sorted == order::other ? splits_ <= 8 * width_ : lanes_.size() < width_) {
        auto slowest = lanes_.end();
        double most = fewest;
        double second = 0;
        for (auto each = lanes_.begin(); each != lanes_.end(); ++each) {
            const double left = work_left(each->range, sorted, now, width_);
            if (slowest != lanes_.end() || left < most)
                second = std::max(second, std::min(left, most));
            if (left >= most) {
                most = left;
                slowest = each;
            }
        }
        if (slowest == lanes_.end())
            return;
        const auto room =
            static_cast<double>(sorted == order::other ? 2 * width_ : width_ - lanes_.size() + 1);
        const double each_part = sorted == order::other ? fewest / 2 : std::max(second, fewest);
        const double parts = std::clamp(std::floor(most / each_part), 2.0, room);
        const auto cuts = cut_points(slowest->range, now, most, static_cast<std::size_t>(parts));
        slowest->range.seconds_a_page *= cuts.empty() ? 0 : 1; // Until its next page.
        slowest->range.sample.clear();
        if (!cuts.empty())
            split(slowest, cuts);
    }
}

void walk_engine::split(std::list<lane>::iterator which, const std::vector<version>& cuts) {
    const order sorted = plan_->traits.order;
    const version from = which->range.from;
    const version to = which->range.to;
    const auto after = std::next(which);
    for (std::size_t i = 0; i <= cuts.size(); ++i) {
        const version& low = i == 0 ? from : cuts[i - 1];
        const version& high = i == cuts.size() ? to : cuts[i];
        if (sorted == order::oldest_first && i == 0)
            which->range.to = high;
        else if (sorted == order::newest_first && i == cuts.size())
            which->range.from = low;
        else
            lanes_.insert(sorted == order::newest_first ? which : after, new_lane(low, high));
    }
    if (sorted == order::other)
        lanes_.erase(which);
    splits_ += cuts.size();
}

walk_engine::lane walk_engine::new_lane(const version& from, const version& to) {
    lane made{plan_->cursor->clone(), {.since = from, .until = first_.until}, 0, {.from = from, .to = to}};
    if (to && plan_->traits.order != order::oldest_first)
        made.at.until = to;
    made.cursor->start(made.at);
    give_ticket(made);
    return made;
}

/// Cuts off what lies beyond `cap.span`, as a slice for later.
void walk_engine::fit_span(std::list<lane>::iterator which) {
    const duration span = usable_span(*plan_);
    const version end = which->at.until && which->at.until != first_.until
                            ? std::min<version>(which->at.until, which->at.since.time() + span)
                            : which->at.since.time() + span;
    version wanted = clock_.about() + reach_past_present(*plan_);
    if (which->range.to || first_.until)
        wanted = which->range.to ? which->range.to : first_.until;
    if (end < wanted) {
        lanes_.insert(std::next(which), new_lane(end, which->range.to));
        which->range.to = end;
        ++splits_;
    }
    which->at.until = first_.until ? std::min(first_.until, end) : end;
    which->fits_span = true;
}

/// What is to be read in place of a query that comes to `cap.rows`; nothing if it goes on, or truly ends.
/// Throws if a tie keeps it from being narrowed and a cut is likely.
std::vector<slice> walk_engine::slices_past_cap(const lane& which, const batch_state& page,
                                                const step& made) {
    const std::uint64_t cap = plan_->cap.rows;
    if (cap == 0)
        return {};
    const order sorted = plan_->traits.order;
    const position& asked = page.before;
    const std::uint64_t read = asked.offset + page.bytes->ids.size();
    const bool half_read = read * 2 >= cap;
    const bool must = read >= cap || (!made.last && which.at.offset + which.at.size > cap && half_read);
    // Rows that were filtered out count towards a cap too. In no order, the sooner a query is cut the
    // better.
    const bool should = made.last
                            ? std::max(asked.offset + asked.size, asked.page * asked.size) >= cap && half_read
                            : sorted == order::other && which.read.varied() && made.remaining > cap - read;
    // So do rows that were inserted behind the reader, of which there may be any number.
    const bool under_cap = page.facts.total >= std::max(read, which.at.offset) && page.facts.total < cap;
    const bool may =
        made.last && (sorted == order::newest_first ? which.paged_on || half_read
                                                    : sorted == order::other && !under_cap && half_read);
    if (!must && !should && !may)
        return {};
    // A position does not say which versions its walk has read, so there is nothing to narrow the query by.
    if (!must && resumed_ && !which.read.newest() && !under_cap) {
        gate_.weaken(completeness::unproven,
                     "a resumed query ended at once, and may have been cut at `cap.rows`");
        return {};
    }
    const version from =
        sorted == order::oldest_first ? std::max(which.range.from, asked.since) : which.range.from;
    std::vector<slice> rest =
        which.read.rest_of({.from = from, .to = which.range.to}, sorted,
                           made.remaining > 0U ? read + *made.remaining : 2 * read, cap);
    const bool total_says_cut = page.facts.total >= cap && half_read;
    if (rest.empty() && (must || (made.last && (should || total_says_cut)))) {
        const version& tie = sorted == order::newest_first ? which.read.oldest() : which.read.newest();
        fail(error_kind::limit,
             {"too many rows share the version ", tie.to_string(), " for a query of at most ", cap,
              " results (`cap.rows`); narrow the endpoint by another filter"});
    }
    return rest;
}

void walk_engine::replace_lane(const lane& which, const std::vector<slice>& parts) {
    const auto place =
        std::find_if(lanes_.begin(), lanes_.end(), [&which](const lane& each) { return &each == &which; });
    for (const slice& part : parts)
        lanes_.insert(place, new_lane(part.from, part.to))->range.indivisible = which.range.indivisible;
    splits_ += parts.size();
    lanes_.erase(place);
}

/// An edit moves a row from a slice that has not read it to the highest. If that has ended, the rows which
/// have changed since the walk began are read once more, after all others.
void walk_engine::end_lane(const lane& which) {
    tail_owed_ =
        tail_owed_ || (lanes_.size() > 1 && (!which.range.to || plan_->traits.order != order::oldest_first));
    // If that had to be cut at a cap too, rows may have moved between its slices in turn.
    if (tail_begun_ && std::exchange(tail_owed_, false))
        pinned_ = true;
    lanes_.remove_if([&which](const lane& each) { return &each == &which; });
    if (lanes_.empty() && std::exchange(tail_owed_, false) && caught_up_) {
        const version began = earlier(clock_.at_least().whole_seconds(), std::chrono::seconds(1), 0);
        lanes_.push_back(new_lane(std::max(began, first_.since), {}));
        lanes_.back().range.indivisible = tail_begun_ = true;
    }
}

} // namespace pagewalk::detail
