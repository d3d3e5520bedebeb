#pragma once

#include <pagewalk/describe/detail/guess_rows.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Finds out how a list is paged: first from its own links and tokens, then by trying the usual parameters. A
// parameter counts only if the server is seen to heed it.
namespace pagewalk::detail::describing {

inline constexpr std::string_view usual_sizes =
    "limit per_page page_size pageSize _limit _size size perPage maxResults max_results $top page[size] "
    "page[limit] count take";
inline constexpr std::string_view usual_pages = "page _page pageNumber page_number page[number]";
inline constexpr std::string_view usual_offsets = "offset skip _start start $skip startAt page[offset]";
inline constexpr std::string_view usual_tokens =
    "cursor pageToken page_token after next_token nextToken _next continuation marker bookmark";

class paging_guess {
public:
    /// `whole` is the reply to the URL as it was given. All must outlive it.
    paging_guess(probe& server, const sample& whole, sketch& made)
        : server_(&server), made_(&made), keys_(keys_in(whole)), page_(whole) {}

    /// Returns whether a way to the second page was found.
    bool run() {
        find_size();
        find_signals();
        const bool found = follow_link() || follow_token() || try_positions() || try_last_key();
        if (found && !size_.empty())
            made_->cursor_settings.push_back({"size_param", json_string(size_.front().name)});
        const auto is_last_key = [this](const leaf& each) {
            return scalar_text(each.json) == scalar_text(keys_in(page_).back());
        };
        const std::vector<leaf> clues = next_clues(page_);
        // An offset may equal a key too.
        made_->pages_by_key =
            made_->cursor == "by_last_key" ||
            (made_->cursor == "by_token" && std::any_of(clues.begin(), clues.end(), is_last_key) &&
             (scalar_text(keys_in(page_).back()) != cat({keys_in(page_).size()}) ||
              !find_value(page_.document, "/primary_keys").empty()));
        return found;
    }

    /// For a list with no second page: adds a large size to the query if that brings more rows, and returns
    /// it.
    std::optional<std::string> ask_for_all() {
        for (std::string_view sizes = "10000 1000 100"; !size_.empty() && !sizes.empty();) {
            const name_value size{size_.front().name, std::string(take_until(sizes, ' '))};
            if (keys_in(server_->fetch({}, {size})).size() > keys_.size())
                return made_->query.emplace_back(size).value;
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] std::vector<std::string> keys_in(const sample& got) const {
        return values_at(rows_in(got, *made_), made_->key());
    }

    [[nodiscard]] std::optional<std::pair<std::string, std::string>> link_and_its_place() const {
        if (const auto link = next_in_link_header(page_))
            return std::pair(*link, std::string());
        for (const leaf& each : next_clues(page_)) {
            const std::string text = scalar_text(each.json);
            if (!origin_of(text).empty() || text.starts_with('?') ||
                (text.starts_with('/') && mentions(text, "?")))
                return std::pair(text, each.pointer);
        }
        return std::nullopt;
    }

    /// From here on `page_` is a page of a few rows, if the server gives one.
    void find_size() {
        const std::size_t few = std::min<std::size_t>(keys_.size() - 1, 3);
        std::string names;
        const auto link = link_and_its_place();
        for (const name_value& each : query_of(link ? link->first : "")) {
            if (each.value == cat({keys_.size()}) &&
                mentions(folded(each.name), "size limit per count top max"))
                names += each.name + ' ';
        }
        names += find_value(page_.document, "/truncated").empty()
                     ? ""
                     : "_size "; // Datasette takes others for columns.
        names += usual_sizes;
        for (std::string_view rest = names; few > 0 && !rest.empty();) {
            const std::vector<name_value> size{{std::string(take_until(rest, ' ')), cat({few})}};
            if (sample got = server_->fetch({}, size); keys_in(got).size() == few) {
                page_ = std::move(got);
                size_ = size;
                return;
            }
        }
    }

    void find_signals() {
        const auto fits = [this](std::string_view text) {
            return to_integer<std::size_t>(text) >= keys_.size();
        };
        for (const name_value& line : page_.headers) {
            if (is_among(folded(line.name), "xtotalcount xtotal totalcount xwptotal") && fits(line.value))
                made_->total = json_object({{"header", json_string(line.name)}});
        }
        for (const leaf& each : leaves_of(page_.document)) {
            if (made_->total.empty() && (each.name.starts_with("total") || each.name.ends_with("count")) &&
                !mentions(each.name, "page") && fits(scalar_text(each.json)))
                made_->total = json_string(each.pointer);
            if (is_among(each.name, "hasmore more hasnextpage hasnext moreavailable") && each.json == "true")
                made_->more = each.pointer;
        }
    }

    /// Whether the request with this parameter gives the rows after `page_`.
    bool leads_on(std::string_view name, std::string_view value) {
        std::vector<name_value> query = size_;
        query.push_back({std::string(name), std::string(value)});
        const std::vector<std::string> first = keys_in(page_);
        const std::vector<std::string> second = keys_in(server_->fetch({}, query));
        // The list may have slid by a row meanwhile, so it is enough that the page is new and near.
        const auto has = [](const std::vector<std::string>& keys, std::size_t count, const std::string& key) {
            const auto end = keys.begin() + static_cast<std::ptrdiff_t>(std::min(count, keys.size()));
            return std::find(keys.begin(), end, key) != end;
        };
        if (second.empty() || has(first, first.size(), second.front()))
            return false;
        return size_.empty() || has(keys_, first.size() + 2, second.front());
    }

    bool choose(std::string cursor, json_members settings) {
        made_->cursor = std::move(cursor);
        made_->cursor_settings = std::move(settings);
        return true;
    }

    bool try_position(std::string_view name) {
        const bool numbered = mentions(folded(name), "page") && !mentions(name, "offset");
        const name_value param{"param", json_string(name)};
        if (!numbered)
            return leads_on(name, cat({keys_in(page_).size()})) && choose("by_offset", {param});
        if (leads_on(name, "1"))
            return choose("by_page", {param, {"from_zero", "true"}});
        return leads_on(name, "2") && choose("by_page", {param});
    }

    /// A link that only holds a position is rebuilt, since positions can overlap.
    bool follow_link() {
        const auto link = link_and_its_place();
        if (!link)
            return false;
        for (const name_value& moved : moved_by(link->first, page_)) {
            if (is_plain_position(moved) && try_position(moved.name))
                return true;
            for (const leaf& each : next_clues(page_)) {
                if (scalar_text(each.json) == moved.value && leads_on(moved.name, moved.value))
                    return choose("by_token",
                                  {{"next", json_string(each.pointer)}, {"param", json_string(moved.name)}});
            }
        }
        return choose("by_link", {{"next", if_any(link->second)}});
    }

    bool follow_token() {
        const std::vector<leaf> clues = next_clues(page_);
        for (std::size_t i = 0; i < std::min<std::size_t>(clues.size(), 2); ++i) {
            const std::string names =
                cat({usual_tokens, " ", clues[i].pointer.substr(clues[i].pointer.rfind('/') + 1)});
            for (std::string_view rest = names; !is_number(clues[i].json) && !rest.empty();) {
                if (const std::string_view name = take_until(rest, ' ');
                    leads_on(name, scalar_text(clues[i].json)))
                    return choose("by_token",
                                  {{"next", json_string(clues[i].pointer)}, {"param", json_string(name)}});
            }
        }
        return false;
    }

    bool try_positions() {
        const std::string names = cat({usual_pages, " ", usual_offsets});
        for (std::string_view rest = names; !rest.empty();) {
            if (try_position(take_until(rest, ' ')))
                return true;
        }
        return false;
    }

    bool try_last_key() {
        for (std::string_view rest = "starting_after after since_id after_id"; !rest.empty();) {
            if (const std::string_view name = take_until(rest, ' ');
                leads_on(name, scalar_text(keys_in(page_).back())))
                return choose("by_last_key", {{"param", json_string(name)},
                                              {"last", json_string(made_->each + made_->key())}});
        }
        return false;
    }

    probe* server_;
    sketch* made_;
    std::vector<std::string> keys_; // Of the whole first page.
    sample page_;
    std::vector<name_value> size_; // The parameter that makes `page_` small, if there is one.
};

} // namespace pagewalk::detail::describing
