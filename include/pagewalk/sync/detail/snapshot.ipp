// Defines what snapshot.hpp declares.

#include <cstdint>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace pagewalk::detail {

void snapshot::add(const batch<row>& page) {
    for (const row& each : page.upserts()) {
        texts_ += each.json();
        lengths_.push_back(each.json().size());
    }
}

batch<row> snapshot::take() {
    batch<row> whole;
    page_bytes& bytes = access::state(whole).reuse();
    bytes.body = std::exchange(texts_, {});
    if (bytes.body.find('\\') != std::string::npos)
        bytes.make_room_to_decode();
    std::unordered_map<std::uint64_t, std::size_t> namesakes;
    std::string_view rest = bytes.body;
    for (const std::size_t length : std::exchange(lengths_, {})) {
        const std::uint64_t hash = hash_bytes(bytes.texts.emplace_back(rest.substr(0, length)));
        rest.remove_prefix(length);
        access::rows(whole).push_back(access::make<row>(row_place{&bytes, bytes.ids.size()}));
        bytes.ids.push_back(
            {.key = bytes.keys.keep(cat({to_hex(hash), "-", ++namesakes[hash]})), .content = hash | 1U});
    }
    return whole;
}

} // namespace pagewalk::detail
