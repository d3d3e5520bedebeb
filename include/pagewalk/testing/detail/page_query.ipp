// Defines what page_query.hpp declares.

#include <algorithm>

namespace pagewalk::detail {

/// Each byte as two letters from a to p.
inline std::string in_letters(std::string_view text) {
    std::string letters;
    for (const char c : text)
        letters.append({static_cast<char>('a' + (c / 16)), static_cast<char>('a' + (c % 16))});
    return letters;
}

inline std::string from_letters(std::string_view letters) {
    std::string text;
    for (; letters.size() >= 2; letters.remove_prefix(2))
        text += static_cast<char>(((letters[0] - 'a') * 16) + (letters[1] - 'a'));
    return text;
}

page_query::page_query(const list_style& style, const row_shape& shape, const request_reader& asked,
                       const server_state& server)
    : size(style.size),
      style_(&style),
      shape_(&shape),
      server_(&server),
      by_version_(style.traits.order != order::other ||
                  std::any_of(style.parts.begin(), style.parts.end(),
                              [&shape](const keyset_part& each) { return shape.is_version(each.last); })),
      since_(asked.bound(style.where.since)),
      until_(asked.bound(style.where.until)),
      began_(server.rows.commits()) {
    const param sync_param = style.sync && style.sync->param ? style.sync->param : "simulated_sync";
    if (const auto mark = style.sync ? asked.token(sync_param) : std::nullopt) {
        const auto commit = to_integer<std::uint64_t>(from_letters(*mark));
        if (!commit)
            request_reader::refuse(sync_param, *mark);
        synced_ = *commit;
    }
    if (style.by == paging::keyset)
        read_keyset(asked);
    if (const auto token = asked.token(style.position);
        (style.by == paging::token || style.by == paging::link) && token && token != style.first_token)
        read_token(*token);
    read_extent(asked);
    select();
}

std::string page_query::next_token() const {
    const place last = page.empty() ? after_.value_or(place(INT64_MIN, 0)) : page.back().place;
    // A durable token stays the same while nothing changes.
    return in_letters(
        cat({last.first, " ", last.second, " ", size, " ", synced_, " ", style_->sync ? began_ : 0, " ",
             style_->traits.durable ? 0 : offset + page.size(), " ", since_.value_or(version()).to_string(),
             " ", until_.value_or(version()).to_string()}));
}

void page_query::read_token(std::string_view token) {
    const std::string text = from_letters(token);
    std::string_view rest = text;
    const auto first = to_integer<std::int64_t>(take_until(rest, ' '));
    if (!first)
        request_reader::refuse(style_->position, token);
    after_.emplace(*first, 0);
    for (std::uint64_t* each : {&after_->second, &size, &synced_, &began_, &offset})
        *each = to_integer<std::uint64_t>(take_until(rest, ' ')).value_or(0);
    for (std::optional<version>* bound : {&since_, &until_}) {
        if (const version given = read_version(take_until(rest, ' ')); given && !*bound)
            *bound = given;
    }
}

std::string page_query::sync_token() const {
    return in_letters(cat({began_}));
}

bool page_query::passes_span() const {
    const duration most = style_->where.cap.span;
    return most != duration::zero() &&
           (!since_ || until_.value_or(server_->now).time() - since_->time() > most);
}

void page_query::read_keyset(const request_reader& asked) {
    std::optional<version> changed;
    const testing::record* last = nullptr;
    for (const keyset_part& part : style_->parts) {
        if (shape_->is_version(part.last)) {
            changed = asked.bound(part.param);
        } else if (const auto text = asked.token(part.param)) {
            const std::uint64_t id = row_shape::id_in(*text).value_or(UINT64_MAX);
            const auto gone = server_->rows.removed().find(id);
            last = gone != server_->rows.removed().end() ? &gone->second : server_->rows.find(id);
            if (last == nullptr)
                request_reader::refuse(part.param, *text);
        }
    }
    // Given only a key, a server goes on from wherever that row stands now.
    if (const std::uint64_t tie_edge = style_->inclusive ? 0 : UINT64_MAX; changed)
        after_ = place_at(*changed, last != nullptr ? last->id : tie_edge);
    else if (last != nullptr)
        after_ = place_of(*last);
}

void page_query::read_extent(const request_reader& asked) {
    size = asked.number(style_->size_param).value_or(size);
    const bool counts = style_->by == paging::page || style_->by == paging::offset;
    const sent_value sent = counts ? asked.read(style_->position) : sent_value();
    const std::optional<std::uint64_t> number = counts ? asked.number(style_->position) : std::nullopt;
    const std::uint64_t first = style_->by == paging::page && !style_->from_zero ? 1 : 0;
    const std::uint64_t steps = std::max(number.value_or(first), first) - first;
    size = sent.size.value_or(size);
    if (sent.last)
        size = style_->by == paging::page ? (*sent.last + 1) / (steps + 1) : *sent.last + 1 - steps;
    if (server_->max_page_size > 0)
        size = std::min(size, server_->max_page_size);
    size = style_->by == paging::whole ? UINT64_MAX : std::max<std::uint64_t>(size, 1);
    if (counts)
        offset = style_->by == paging::page ? steps * size : steps;
}

void page_query::select() {
    const auto consider = [this](const testing::record& row, bool removed) {
        if (!is_listed(row))
            return;
        ++total;
        const place at = place_of(row);
        if (!after_ || at > *after_ || (style_->inclusive && at == *after_))
            page.push_back({&row, removed, at});
    };
    for (const std::uint64_t id : server_->rows.by_change())
        consider(server_->rows.at(id), false);
    if (style_->where.removed.at || !style_->where.removed_rows.empty()) {
        for (const auto& [id, row] : server_->rows.removed())
            consider(row, true);
    }
    std::sort(page.begin(), page.end(),
              [](const listed_record& a, const listed_record& b) { return a.place < b.place; });

    if (!after_)
        page.erase(page.begin(),
                   page.begin() + static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(offset, page.size())));
    if (const std::uint64_t most = style_->where.cap.rows; most > 0)
        page.resize(std::min<std::uint64_t>(page.size(), most - std::min(most, offset)));
    remaining = page.size() - std::min<std::uint64_t>(page.size(), size);
    page.resize(page.size() - remaining);
}

bool page_query::is_listed(const testing::record& row) const {
    // A durable token would pass a slow commit that lands behind it, so such a server holds young rows back.
    if (style_->traits.durable && by_version_ &&
        row.updated + server_->slowest_commit + server_->rows.tick() + shape_->grain() > server_->now)
        return false;
    const version changed = shape_->version_of(row);
    if (!style_->where.bounds.inclusive && (changed == since_ || changed == until_))
        return false;
    return row.commit > synced_ && changed >= since_.value_or(changed) && changed <= until_.value_or(changed);
}

page_query::place page_query::place_of(const testing::record& row) const {
    if (!by_version_)
        return {0, style_->traits.durable ? row.commit : row.id};
    return place_at(shape_->version_of(row),
                    style_->by == paging::keyset ? row.id : testing::table::tiebreak(row.id));
}

page_query::place page_query::place_at(const version& changed, std::uint64_t tiebreak) const {
    const std::int64_t count =
        changed.kind() == version_kind::time ? (changed.time() - instant()).count() : changed.number();
    return {style_->traits.order == order::newest_first ? -count : count, tiebreak};
}

} // namespace pagewalk::detail
