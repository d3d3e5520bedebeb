// Defines what token_walk.hpp declares.

namespace pagewalk::detail {

/// While tokens may yet turn out to hold a position, `position_notes::form` is this and the last key read.
inline constexpr std::string_view watching = "after,";
/// It is this once they have turned out not to.
inline constexpr std::string_view opaque = "opaque";

void token_walk::start(position& at) {
    if (at.offset == 0 && !at.notes.form.empty() &&
        at.notes.form != opaque) { // Only empty pages lie before it.
        at.page = 1;
        at.token.reset();
    }
    form_ = token_form::parse(at.notes.form);
    repeats_ = {};
    issued_.reset();
    if (form_) {
        windows_.set_numbered(form_->numbered);
        sized_ = settings_.size_follows || form_->holds_size(settings_.size_name);
    } else {
        chain_.start(at);
    }
    if (!at.notes.form.empty() && at.notes.form != opaque)
        windows_.start(at);
}

step token_walk::advance(position& at, const page_info& page) {
    if (form_)
        return page_on(at, page);
    const bool has_keys = page.rows.empty() || !page.rows.front().key.empty();
    if (at.notes.form == opaque)
        return chain_.advance(at, page);
    if (at.page == 1 && !at.token) {
        return follow(at, page,
                      goes_on(page) && has_keys && settings_.ending != token_chain::ending::scroll &&
                          !chain_.is_testing() && !page.notes.trust.tokens &&
                          applies(rule::hidden_position) &&
                          token_form::might_be_in(*page.next, page.rows.size(), at.size));
    }
    if (!at.notes.form.starts_with(watching) || !at.token || !has_keys)
        return follow(at, page, false);

    auto found = find_form(at, page);
    if (!found || found->may_be_key)
        return follow(at, page, found.has_value());
    if (found->numbered && at.page > 2) // The pages so far were taken on trust, for a key that it never was.
        return start_over(at, found->to_string());
    adopt(at, std::move(*found));
    return page_on(at, page);
}

/// `page` is the reply to a token that is being watched.
std::optional<token_form> token_walk::find_form(const position& at, const page_info& page) const {
    const auto key = [&page](std::size_t i) {
        return i < page.rows.size() ? page.rows[i].key : std::string_view();
    };
    return token_form::find(
        {*at.token, goes_on(page) ? std::optional<std::string_view>(*page.next) : std::nullopt,
         settings_.token_name, at.page - 1, at.offset, page.rows.size(), at.size,
         std::string_view(at.notes.form).substr(watching.size()), key(0), key(page.rows.size() - 1)});
}

void token_walk::adopt(position& at, token_form form) {
    form_ = std::move(form);
    windows_.set_numbered(form_->numbered);
    sized_ = settings_.size_follows || form_->holds_size(settings_.size_name);
    at.notes.form = form_->to_string();
    if (!form_->numbered)
        at.offset =
            static_cast<std::uint64_t>(static_cast<std::int64_t>(form_->number.value) - form_->origin);
}

step token_walk::follow(position& at, const page_info& page, bool watches) {
    const position asked{
        .offset = at.offset, .page = at.page, .size = at.size, .since = at.since, .until = at.until};
    if (watches && at.page == 1) {
        position first = asked;
        windows_ = {false, {at.size, std::nullopt, 50}};
        windows_.start(first);
    }
    step made = chain_.advance(at, page);
    if (watches && !made.last && !made.discard) {
        page_info continued = page;
        continued.more = true;
        saw_empty_page_ = saw_empty_page_ || page.rows.empty();
        windows_.follow(asked, continued, at);
        at.notes.form = cat({watching, page.rows.empty() ? "" : page.rows.back().key});
    } else if (!at.notes.form.empty()) {
        at.notes = {.spelling = at.notes.spelling};
    }
    return made;
}

step token_walk::page_on(position& at, page_info page) {
    const bool has_next = page.next && !page.next->empty();
    if (says_more(page) == true && !has_next)
        fail(error_kind::bad_reply,
             {"the reply says that more rows follow, but gives no token or link to them"});
    if (has_next && !form_->fits(*page.next))
        return start_over(at, opaque);
    if (!says_more(page) && (settings_.ending == token_chain::ending::no_token || !has_next))
        page.more = has_next;
    page.fixed_size = !sized_;
    saw_empty_page_ = saw_empty_page_ || (page.rows.empty() && has_next);
    if (at.notes.made_up || !at.token || at.size < at.notes.largest) // Such a page is meant to overlap.
        repeats_ = {};
    repeats_.note(page.rows);
    issued_ = page.next;

    // A function may give its next page whatever it is asked, so none of its pages is dropped.
    std::optional<step> made;
    const bool is_guess = !form_->is_named || saw_empty_page_;
    try {
        made = windows_.advance(at, page, page.notes.rows != nullptr);
    } catch (const error& problem) {
        if (!is_guess || problem.kind() != error_kind::no_progress)
            throw;
    }
    if (!made || (is_guess && made->last && made->evidence.get()->missing != nullptr)) {
        made = start_over(at, opaque); // The tokens may be why.
        made->known = completeness::unproven;
        made->reason =
            "the tokens seem to hold a position, but paging by it left rows out; if they do not, set `trust.tokens`";
        return *made;
    }
    if (made->last)
        repeats_.require_no_repeats();
    else
        write_token(at);
    return *made;
}

/// Reads the query again from its top, with another belief about its tokens.
step token_walk::start_over(position& at, std::string_view form) {
    at = {.size = settings_.size,
          .since = at.since,
          .until = at.until,
          .mark = at.mark,
          .notes = {.spelling = at.notes.spelling, .form = std::string(form)}};
    chain_.start(at);
    start(at);
    return {.discard = true, .evidence = chain_.shown()};
}

void token_walk::write_token(position& at) const {
    const std::uint64_t size = at.size != at.notes.largest && !settings_.size_follows ? at.size : 0;
    at.token = at.offset > 0 ? std::optional(form_->write(at.page, at.offset, size, settings_.size_name))
                             : std::nullopt;
    at.notes.made_up = at.token && at.token != issued_;
}

std::optional<step> token_walk::recover(position& at, const error_details& fault) {
    if (!form_) {
        auto made = at.token && !settings_.size_follows ? chain_.recover(at, fault, "")
                                                        : chain_.recover(at, fault, settings_.size_name);
        // Deletions can take away the second page, once the first has named it.
        const bool is_gone = !made && at.token && at.page == 2 && at.notes.form.starts_with(watching) &&
                             kind_of_refusal(fault) == beyond::absent;
        auto found = is_gone ? find_form(at, {}) : std::nullopt;
        if (!found)
            return made;
        adopt(at, std::move(*found));
    }
    // A token that the server did not give may be refused in any way.
    const bool refused =
        at.notes.made_up && !fault.transient && fault.kind != error_kind::cancelled && !is_refusal(fault);
    auto made = windows_.recover(at, refused ? error_details{.status = 400} : fault,
                                 at.offset == 0 && refuses_size(fault, settings_.size_name, at.size));
    if (made && !made->last)
        write_token(at);
    return made;
}

bool token_walk::plan_after(position& last, lead ahead) {
    if (!form_ || !windows_.plan_after(last, ahead))
        return false;
    write_token(last);
    return true;
}

fate token_walk::consider(position& at, const position& planned) {
    const fate what = form_ ? windows_.consider(at, planned) : fate::drop;
    if (what == fate::use)
        write_token(at);
    return what;
}

} // namespace pagewalk::detail
