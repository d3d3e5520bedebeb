// Defines what token_form.hpp declares.

#include <utility>

namespace pagewalk::detail {

inline std::string bare_name(std::string_view name) {
    std::string out;
    for (const char c : percent_decoded(name))
        out.append(is_alphanumeric(c) ? 1 : 0, to_lower(c));
    return out;
}

std::string token_number::with(std::uint64_t number) const {
    if (!encoded)
        return cat({before, number, after});
    std::string text;
    for (const char c : base64(cat({encoded_before, number, encoded_after})))
        c == '=' ? text.append(padding) : text.append(1, c);
    return cat({before, text, after});
}

bool token_number::is_named(std::initializer_list<std::string_view> names) const {
    return std::find(names.begin(), names.end(), name) != names.end();
}

inline void add_plain_numbers(std::string_view text, std::vector<token_number>& out) {
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
        end = begin + (text[begin] == '%' ? 3 : 1);
        if (!is_digit(text[begin]))
            continue;
        end = std::min(text.find_first_not_of("0123456789", begin), text.size());
        const std::string_view digits = text.substr(begin, end - begin);
        if (digits.size() > 7 || (digits.size() > 1 && digits[0] == '0'))
            continue;
        std::string_view name = text.substr(0, begin);
        name = name.substr(0, name.find_last_not_of("=:/\" ") + 1);
        name.remove_prefix(name.find_last_of("?&/{,;") + 1);
        const bool opens =
            begin == 0 || !is_alphanumeric(text[begin - 1]) || text.find_first_of("0123456789") == begin;
        // A part of a date, a time or a decimal is no number of its own.
        const auto joins = [text](std::size_t mark, std::size_t digit) {
            return mark < text.size() && digit < text.size() && is_digit(text[digit]) &&
                   std::string_view("-:.").find(text[mark]) != std::string_view::npos;
        };
        const bool closes = end == text.size() || !is_alphanumeric(text[end]);
        out.push_back(
            {.value = *to_integer<std::uint64_t>(digits),
             .name = bare_name(name),
             .stands_alone = opens && closes && !joins(end, end + 1) && !joins(begin - 1, begin - 2),
             .before = std::string(text.substr(0, begin)),
             .after = std::string(text.substr(end))});
    }
}

std::vector<token_number> numbers_in(std::string_view token) {
    std::vector<token_number> found;
    if (token.size() > 4096)
        return found;
    add_plain_numbers(token, found);
    // Base64 may be the whole token, a JSON string, or the value of a link's parameter.
    const std::size_t query = token.find('?');
    for (std::size_t begin = 0; begin < token.size();) {
        if (query != std::string_view::npos)
            begin = std::min(token.find('=', std::max(begin, query)), token.size() - 1) + 1;
        else if (token[begin] == '"')
            ++begin;
        const std::size_t end = std::min(token.find_first_of("&\"", begin), token.size());
        const std::string_view value = token.substr(begin, end - begin);
        const std::string text = from_base64(percent_decoded(value)).value_or("");
        std::vector<token_number> inner;
        if (std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; }))
            add_plain_numbers(text, inner);
        for (token_number& each : inner) {
            const bool unpadded = percent_decoded(value).size() % 4 != 0;
            each.encoded = true;
            each.encoded_before = std::exchange(each.before, token.substr(0, begin));
            each.encoded_after = std::exchange(each.after, token.substr(end));
            if (!unpadded)
                each.padding = value.ends_with('=') || query == std::string_view::npos ? "=" : "%3D";
            found.push_back(std::move(each));
        }
        begin = end + 1;
    }
    return found;
}

/// A server may pad its base64 otherwise than its last token showed.
inline bool same_token(std::string_view a, std::string_view b) {
    const auto bare = [](std::string_view token) {
        std::string text = percent_decoded(token);
        std::erase(text, '=');
        return text;
    };
    return bare(a) == bare(b);
}

inline bool names_size(const token_number& number, std::string_view size_name) {
    return !number.encoded && number.stands_alone && !number.name.empty() &&
           (number.name == bare_name(size_name) ||
            number.is_named({"perpage", "pagesize", "pagelimit", "limit", "size", "top", "maxresults",
                             "pagelen", "count", "rows"}));
}

bool token_form::might_be_in(std::string_view token, std::uint64_t rows, std::uint64_t asked) {
    const std::vector<token_number> numbers = numbers_in(token);
    return std::any_of(numbers.begin(), numbers.end(), [&](const token_number& each) {
        return each.value == 1 || each.value == 2 ||
               (each.value + 1 >= rows && each.value <= (2 * std::max(rows, asked)) + 1);
    });
}

std::optional<token_form> token_form::find(const chain_facts& chain) {
    const bool is_link = chain.token.find_first_of("?/") != std::string_view::npos;
    for (token_number& each : numbers_in(chain.token)) {
        if (each.name.empty())
            each.name = bare_name(chain.name);
        const bool says_page =
            each.is_named({"page", "p", "pageno", "pagenum", "pagenumber", "pageindex", "paged"});
        const bool says_offset = each.is_named(
            {"offset", "pageoffset", "skip", "start", "startindex", "startat", "arrayconnection"});
        // With one token, nothing but its name tells the position from a link's other numbers.
        if (!chain.next && (!each.stands_alone || names_size(each, "") ||
                            (is_link && !each.encoded && !says_page && !says_offset &&
                             !each.is_named({"skiptoken", "from", "cursor", "token", "pagetoken"}))))
            continue;
        const auto grows_by = [&](std::uint64_t step) {
            return !chain.next || (step > 0 && same_token(each.with(each.value + step), *chain.next));
        };
        const auto value = static_cast<std::int64_t>(each.value);
        const std::string digits = cat({each.value});

        std::int64_t origin = value - static_cast<std::int64_t>(chain.rows_before);
        bool is_offset = origin >= -1 && origin <= 1 && grows_by(chain.rows);
        // Rows that are filtered out after paging make an offset greater than the rows received. Then the
        // first two steps are equal.
        for (const std::int64_t first : {1, 0, -1}) {
            const auto step = static_cast<std::uint64_t>(value - first);
            const bool has_room = chain.pages_before == 1 && value > first + 1 &&
                                  step >= std::max(chain.rows_before, chain.rows) &&
                                  step <= 2 * std::max(chain.rows_before, chain.asked);
            const bool is_usual =
                says_offset && (each.name == "arrayconnection" ? first == -1 : first == 0 && !is_offset);
            if (has_room && (chain.next ? grows_by(step) : is_usual)) {
                origin = first;
                is_offset = true;
            }
        }
        const std::int64_t first_page = value - static_cast<std::int64_t>(chain.pages_before);
        const bool is_page = (first_page == 0 || first_page == 1) && grows_by(1) && !says_offset;
        is_offset = is_offset && !says_page && !is_page; // Taken for a page number, an offset skips no row.
        if (!says_page && !says_offset && chain.key_before == digits) {
            if (chain.next &&
                same_token(*chain.next, each.with(to_integer<std::uint64_t>(chain.last_key).value_or(0)))) {
                if (!is_offset && !is_page)
                    return std::nullopt;
                return token_form{std::move(each), false, origin, true};
            }
            if (!chain.next && !is_page && (chain.rows == 0 || chain.first_key == cat({each.value + 1})))
                return std::nullopt;
        }
        if (is_offset || is_page)
            return token_form{std::move(each), !is_offset, is_offset ? origin : first_page, false,
                              says_page || says_offset};
    }
    return std::nullopt;
}

bool token_form::fits(std::string_view token) const {
    const auto around = [](const token_number& each) {
        return percent_decoded(cat({std::string_view(each.before).substr(each.before.find_last_of("?&") + 1),
                                    each.encoded_before, " ", each.encoded_after,
                                    std::string_view(each.after).substr(0, each.after.find_first_of("?&"))}));
    };
    const std::vector<token_number> numbers = numbers_in(token);
    return std::any_of(numbers.begin(), numbers.end(),
                       [&, own = around(number)](const token_number& each) { return around(each) == own; });
}

bool token_form::holds_size(std::string_view size_name) const {
    return write(2, 2, 1, size_name) != write(2, 2, 2, size_name);
}

std::string token_form::write(std::uint64_t page, std::uint64_t offset, std::uint64_t size,
                              std::string_view size_name) const {
    std::string token = number.with(
        static_cast<std::uint64_t>(static_cast<std::int64_t>(numbered ? page - 1 : offset) + origin));
    std::vector<token_number> others;
    if (size > 0 && !number.encoded)
        add_plain_numbers(token, others);
    for (const token_number& each : others) {
        if (each.before != number.before && names_size(each, size_name))
            return each.with(size);
    }
    return token;
}

std::string token_form::to_string() const {
    std::string text =
        cat({numbered ? "page" : "offset", ",", origin, ",", number.encoded ? "base64" : "plain"});
    for (const std::string* part :
         {&number.before, &number.after, &number.encoded_before, &number.encoded_after, &number.padding})
        text += cat({",", percent_encoded(*part)});
    return text;
}

std::optional<token_form> token_form::parse(std::string_view text) {
    const std::string_view kind = take_until(text, ',');
    if (kind != "page" && kind != "offset")
        return std::nullopt;
    token_form form{.numbered = kind == "page",
                    .origin = to_integer<std::int64_t>(take_until(text, ',')).value_or(0)};
    token_number& number = form.number;
    number.encoded = take_until(text, ',') == "base64";
    for (std::string* part :
         {&number.before, &number.after, &number.encoded_before, &number.encoded_after, &number.padding})
        *part = percent_decoded(take_until(text, ','));
    return form;
}

} // namespace pagewalk::detail
