#pragma once

#include "require.hpp"

#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/core/position.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

namespace fuzz {

template <class Record>
void read_record(std::string_view text) {
    std::optional<Record> read;
    const auto refused = refusal([&] { read = Record::parse(text); });
    require(read || refused == pagewalk::error_kind::bad_checkpoint, "a refusal is a bad_checkpoint");
    require(!read || Record::parse(read->to_string()) == *read, "what was read survives its own text");
}

template <class Record>
void write_record(const Record& record, std::size_t damage) {
    std::string text = record.to_string();
    require(std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c < '\x7f'; }),
            "the text is one line of ASCII");
    require(Record::parse(text) == record, "any value survives");
    require(refusal([&] { Record::parse(text.substr(0, damage % text.size())); }).has_value(),
            "a cut is seen");
    text[damage % text.size()] ^= 1;
    require(refusal([&] { Record::parse(text); }).has_value(), "a changed bit is seen");
}

inline void checkpoint(std::string_view input) {
    using namespace pagewalk::detail;
    // With a right checksum too, or no input would get past it.
    for (const std::string& text : {cat({input}), cat({input, " sum=", to_hex(hash_bytes(input))})}) {
        read_record<pagewalk::checkpoint>(text);
        read_record<pagewalk::position>(text);
    }
    const std::uint64_t number = hash_bytes(input);
    const auto part = [&input] { return std::string(take_until(input, ' ')); };
    write_record(pagewalk::position{.offset = number,
                                    .token = std::string(input),
                                    .since = read_version(part()),
                                    .mark = part(),
                                    .notes = {.anchors = {number, 0}}},
                 number);
    const pagewalk::stream_id stream{part(), part(), part(), part()};
    write_record(pagewalk::checkpoint(stream, "policy", std::string(input)), number);
}

} // namespace fuzz
