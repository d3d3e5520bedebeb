// Defines what record.hpp declares.

namespace pagewalk::detail {

record_writer& record_writer::add(std::string_view name, const piece& value) {
    text_ += cat({" ", name, "=", percent_encoded(cat({value}), ":/,;")});
    return *this;
}

std::string record_writer::finish() const {
    return cat({text_, " sum=", to_hex(hash_bytes(text_))});
}

record_reader::record_reader(std::string_view text, std::string_view what, unsigned newest_format,
                             std::size_t longest)
    : what_(what) {
    if (text.size() > longest)
        fail(error_kind::limit, {"the ", what, " is longer than ", longest, " bytes (`longest`)"});
    text = trimmed(text);
    fields_ = text;
    std::string_view head = take_until(fields_, ' ');
    const bool named = take_until(head, '/') == cat({"pagewalk-", what});
    const auto format = to_integer<unsigned>(head);
    if (!named || !format || *format == 0)
        damaged(cat({"it does not begin with \"pagewalk-", what, "/\" and a format number"}));
    if (*format > newest_format) {
        fail(error_kind::bad_checkpoint, {"the ", what, " has format ", *format,
                                          ", and this pagewalk reads up to ", newest_format, "; upgrade it"});
    }
    const std::size_t sum = text.rfind(" sum=");
    if (sum == std::string_view::npos || text.substr(sum + 5) != to_hex(hash_bytes(text.substr(0, sum))))
        damaged("its checksum does not match");
}

std::optional<std::string> record_reader::find(std::string_view name) const {
    for (std::string_view rest = fields_; !rest.empty();) {
        std::string_view field = take_until(rest, ' ');
        if (take_until(field, '=') == name)
            return percent_decoded(field);
    }
    return std::nullopt;
}

std::string record_reader::get(std::string_view name) const {
    auto value = find(name);
    if (!value)
        damaged(cat({"it has no ", name}));
    return std::move(*value);
}

std::uint64_t record_reader::number(std::string_view text, int base) const {
    const auto value = to_integer<std::uint64_t>(text, base);
    if (!value)
        damaged("a number in it is unreadable");
    return *value;
}

void record_reader::damaged(std::string_view why) const {
    fail(error_kind::bad_checkpoint, {"the ", what_, " is damaged: ", why});
}

} // namespace pagewalk::detail
