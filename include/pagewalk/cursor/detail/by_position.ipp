// Defines what by_position.hpp declares, but for what goes over HTTP.

namespace pagewalk::detail {

position_cursor::position_cursor(bool numbered, position_settings settings)
    : settings_(std::move(settings)),
      numbered_(numbered),
      is_plain_(settings_.overlap == 0U),
      windows_(numbered, {settings_.size, settings_.overlap, settings_.patience}) {
    if (settings_.size == 0)
        fail(error_kind::bad_setting, {"a page `size` must be at least 1"});
    if (!settings_.param)
        settings_.param = numbered ? "page" : "offset";
}

void position_cursor::start(position& at) {
    windows_.start(at);
    plain_.start(at);
}

step position_cursor::advance(position& at, const page_info& page) {
    if (!is_plain_ && (page.notes.grouped || (!page.rows.empty() && page.rows.front().key.empty()))) {
        is_plain_ = true;
        plain_.start(at);
    }
    return is_plain_ ? plain_.advance(at, page) : windows_.advance(at, page);
}

std::optional<step> position_cursor::recover(position& at, const error_details& fault) {
    if (is_plain_ && at.offset > 0)
        return is_refusal(fault) ? std::optional(plain_.end_at(kind_of_refusal(fault))) : std::nullopt;
    return windows_.recover(at, fault, refuses_size(fault, settings_.size_param.name(), at.size));
}

} // namespace pagewalk::detail
