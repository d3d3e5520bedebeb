// Defines what struct_rows.hpp declares.

namespace pagewalk::detail {

void hold_stored(page_bytes& into, std::string_view key, std::string body) {
    into.body = std::move(body);
    into.texts.push_back(trimmed(into.body));
    into.ids.push_back({.key = key});
    if (into.body.find('\\') != std::string::npos)
        into.make_room_to_decode();
}

batch<row> json_batch(const batch_state& page, std::span<const std::pair<std::string, std::string>> bodies) {
    batch<row> made;
    batch_state& state = access::state(made);
    state.stream = page.stream;
    state.removals = page.removals;
    state.checkpoint = page.checkpoint;
    page_bytes& bytes = state.reuse();
    for (const auto& [key, body] : bodies)
        bytes.body += body;
    std::string_view rest = bytes.body;
    for (const auto& [key, body] : bodies) {
        access::rows(made).push_back(access::make<row>(row_place{&bytes, bytes.ids.size()}));
        bytes.ids.push_back({.key = bytes.keys.keep(key)});
        bytes.texts.push_back(rest.substr(0, body.size()));
        rest.remove_prefix(body.size());
    }
    if (bytes.body.find('\\') != std::string::npos)
        bytes.make_room_to_decode();
    return made;
}

void name_row(error& caught, std::string_view key) {
    error_details details = caught.details();
    details.cause = cat({"row \"", excerpt(key), "\": ", details.cause});
    details.row_key = key;
    amend(caught, std::move(details));
}

} // namespace pagewalk::detail
