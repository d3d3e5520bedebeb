#pragma once

#include <pagewalk/cursor/cursor.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

namespace pagewalk {

/// For a list sorted oldest change first, with an inclusive `since` filter: after each page, asks for the
/// first page again from the last version seen. Nothing that happens to earlier rows can then move the
/// reader. `Inner` pages only inside a tie that is longer than a page.
template <cursor Inner>
class reanchor {
public:
    static constexpr order needs = order::oldest_first;
    static constexpr bool rereads = true;

    explicit reanchor(Inner inner) : inner_(std::move(inner)) {}

    void start(position& at) {
        if constexpr (requires { inner_.start(at); })
            inner_.start(at);
        anchor_page_ = at.offset == 0 && at.page == 1 && !at.token;
    }

    step advance(position& at, const page_info& page) {
        const auto [oldest, newest] = ends_of(page);
        if (std::exchange(fresh_anchor_, false) && (oldest == nullptr || oldest->version > at.since)) {
            // The row anchored on has changed, or the filter leaves out its bound and with it the rest of a
            // tie.
            doubted_ = at.since;
            ask_from(at, std::max(detail::earlier(at.since, std::chrono::seconds(1), 1), previous_since_));
            return {.discard = true, .known = completeness::proven};
        }
        if (doubted_ && newest != nullptr && oldest->version <= doubted_ && doubted_ == anchor_)
            refuse_exclusive_filter(page);

        const bool whole_proof = std::exchange(anchor_page_, false);
        step made = inner_.advance(at, page);
        if (whole_proof && made.known == completeness::server_cursor)
            made.known = completeness::proven;
        if (!made.discard && made.gap_free && !made.last && newest != nullptr) {
            // A coarse filter gives rows before the anchor again. Each page lost to that is made up for
            // before the next anchor, which keeps the walk linear.
            if (oldest->version < at.since && newest->version <= at.since)
                ++debt_;
            else if (debt_ > 0 && newest->version > at.since)
                --debt_;
            else if (newest->version > at.since && newest->version > doubted_)
                anchor_on(at, *newest, made);
        }
        if (passed_over_) {
            made.missing = true;
            made.known = completeness::unproven;
            made.reason =
                "rows that share a version changed their order between requests, and some were passed over";
        }
        return made;
    }

    void write(const position& at, request& into) const
        requires http_cursor<Inner>
    {
        inner_.write(at, into);
    }

    void read(const reply& answer, page_facts& facts) const {
        if constexpr (requires { inner_.read(answer, facts); })
            inner_.read(answer, facts);
    }

    std::optional<step> recover(position& at, const error_details& fault) {
        if constexpr (requires { inner_.recover(at, fault); })
            return inner_.recover(at, fault);
        else
            return std::nullopt;
    }

private:
    static std::pair<const row_id*, const row_id*> ends_of(const page_info& page) {
        std::pair<const row_id*, const row_id*> ends;
        for (const row_id& id : page.rows) {
            if (id.version)
                ends = {ends.first != nullptr ? ends.first : &id, &id};
            else if (!id.unusable)
                detail::fail(error_kind::bad_row,
                             {"row \"", detail::excerpt(id.key), "\" has no version, which reanchor needs"});
        }
        return ends;
    }

    void ask_from(position& at, const version& since) {
        at = {.size = at.size, .since = since, .until = at.until, .mark = at.mark};
        start(at);
    }

    void anchor_on(position& at, const row_id& newest, const step& made) {
        passed_over_ = passed_over_ || made.missing.value_or(false);
        previous_since_ = at.since;
        anchor_ = newest.version;
        anchor_print_ = detail::fingerprint(newest);
        ask_from(at, anchor_);
        fresh_anchor_ = true;
    }

    void refuse_exclusive_filter(const page_info& page) const {
        for (const row_id& id : page.rows) {
            if (id.version == anchor_ && detail::fingerprint(id) == anchor_print_) {
                detail::fail(error_kind::broken_contract,
                             {"the `since` filter leaves out rows at its bound, ", anchor_.to_string(),
                              "; set `bounds.inclusive` to false"});
            }
        }
    }

    Inner inner_;
    version anchor_;
    version previous_since_;
    version doubted_; // An anchor whose own row did not come back.
    std::uint64_t anchor_print_ = 0;
    std::uint64_t debt_ = 0;
    bool fresh_anchor_ = false;
    bool anchor_page_ = false;
    bool passed_over_ = false;
};

} // namespace pagewalk
