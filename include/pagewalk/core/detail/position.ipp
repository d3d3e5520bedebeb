// Defines what core/position.hpp declares.

namespace pagewalk {

namespace detail {

inline std::string hex_list(const std::vector<std::uint64_t>& numbers) {
    std::string text;
    for (const std::uint64_t each : numbers) {
        const std::string digits = to_hex(each);
        text += cat({std::string_view(digits).substr(each > 0 ? digits.find_first_not_of('0') : 15), ","});
    }
    return text;
}

inline std::vector<std::uint64_t> read_hex_list(const record_reader& in, std::string_view text) {
    std::vector<std::uint64_t> numbers;
    while (!text.empty())
        numbers.push_back(in.number(take_until(text, ','), 16));
    return numbers;
}

} // namespace detail

std::string position::to_string() const {
    detail::record_writer out("position", format);
    out.add("offset", offset).add("page", page).add("size", size);
    if (token)
        out.add("token", *token);
    if (mark)
        out.add("mark", *mark);
    if (notes.largest > 0)
        out.add("largest", notes.largest);
    if (notes.fixed_size)
        out.add("fixed", "1");
    if (notes.unproven)
        out.add("unproven", "1");
    if (notes.pinned)
        out.add("pinned", "1");
    if (notes.spelling != detail::bound_spelling())
        out.add("bounds", notes.spelling.to_string());
    if (!notes.form.empty())
        out.add("form", notes.form);
    if (notes.rest)
        out.add("rest", notes.rest.to_string());
    std::string earlier;
    for (const version& each : notes.earlier)
        earlier += each.to_string() + ',';
    out.add("since", since.to_string()).add("until", until.to_string()).add("earlier", earlier);
    out.add("anchors", detail::hex_list(notes.anchors)).add("identities", detail::hex_list(notes.identities));
    out.add("handed", detail::hex_list(notes.handed)).add("learned", detail::hex_list(notes.paging));
    return out.add("passed", notes.passed).add("hash", detail::to_hex(notes.passed_hash)).finish();
}

position position::parse(std::string_view text, std::size_t longest) {
    const detail::record_reader in(text, "position", format, longest);
    position at{.offset = in.number(in.get("offset")),
                .page = in.number(in.get("page")),
                .size = in.number(in.get("size")),
                .token = in.find("token"),
                .since = detail::read_version(in.get("since")),
                .until = detail::read_version(in.get("until")),
                .mark = in.find("mark"),
                .notes = {.passed = in.number(in.get("passed")),
                          .passed_hash = in.number(in.get("hash"), 16),
                          .unproven = in.find("unproven").has_value(),
                          .largest = in.number(in.find("largest").value_or("0")),
                          .fixed_size = in.find("fixed").has_value()}};
    at.notes.anchors = detail::read_hex_list(in, in.get("anchors"));
    // Format 1 has none of these.
    at.notes.identities = detail::read_hex_list(in, in.find("identities").value_or(""));
    at.notes.handed = detail::read_hex_list(in, in.find("handed").value_or(""));
    // Format 2's `paging` is not needed: a resumed walk learns the server's ways again.
    at.notes.paging = detail::read_hex_list(in, in.find("learned").value_or(""));
    at.notes.form = in.find("form").value_or("");
    at.notes.spelling =
        detail::bound_spelling::parse(in.find("bounds").value_or("")).value_or(detail::bound_spelling());
    at.notes.rest = detail::read_version(in.find("rest").value_or(""));
    at.notes.pinned = in.find("pinned").has_value();
    const std::string earlier = in.find("earlier").value_or("");
    for (std::string_view rest = earlier; !rest.empty();)
        at.notes.earlier.push_back(detail::read_version(detail::take_until(rest, ',')));
    return at;
}

} // namespace pagewalk
