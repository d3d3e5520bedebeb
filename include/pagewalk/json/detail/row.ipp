// Defines what json/row.hpp declares.

namespace pagewalk {

namespace detail {

/// Decodes every string of the page now, so that threads can share it.
inline void decode_ahead(page_bytes& page) {
    page.make_room_to_decode();
    for (std::string_view rest : page.texts) {
        for (std::size_t quote = rest.find('"'); quote != std::string_view::npos; quote = rest.find('"')) {
            rest.remove_prefix(quote);
            const std::size_t length = string_length(rest);
            text_of(rest.substr(0, length), page);
            rest.remove_prefix(length);
        }
    }
    page.decoded_ahead = true;
}

/// Makes `into`, which has no rows, a page that holds copies of these.
inline void copy_rows(std::span<const row_accessors* const> originals, page_bytes& into) {
    std::size_t size = 0;
    for (const row_accessors* each : originals)
        size += each->json().size() + each->key().size();
    into.body.clear();
    into.body.reserve(size); // So that the views below hold.
    const auto keep = [&into](std::string_view text) {
        into.body.append(text);
        return std::string_view(into.body).substr(into.body.size() - text.size());
    };
    for (const row_accessors* each : originals) {
        const row_place& place = access::state(*each);
        into.texts.push_back(keep(each->json()));
        into.ids.emplace_back(place.page->ids[place.index]).key = keep(each->key());
    }
    if (into.body.find('\\') != std::string::npos)
        decode_ahead(into);
}

void hold_copies(batch<row>& into, std::span<const row_accessors* const> originals) {
    page_bytes& bytes = access::state(into).reuse();
    copy_rows(originals, bytes);
    for (std::size_t i = 0; i < originals.size(); ++i)
        access::rows(into).push_back(access::make<row>(row_place{&bytes, i}));
}

} // namespace detail

owned_row row::own() const {
    auto copy = std::make_shared<owned_row::held>();
    const row_accessors* const only = this;
    detail::copy_rows({&only, 1}, copy->bytes);
    return owned_row(std::move(copy));
}

} // namespace pagewalk
