// Defines what row_shape.hpp declares.

#include <pagewalk/core/detail/pattern.hpp>
#include <pagewalk/json/detail/write_value.hpp>
#include <pagewalk/testing/make.hpp>

#include <algorithm>

namespace pagewalk::detail {

row_shape::row_shape(const list_style& style, fields others)
    : style_(&style), others_(std::move(others)), sample_(others_ ? others_({}) : "{}") {
    try {
        sample_ = testing::make_row(sample_, {}).json();
        if (!sample_.starts_with('{'))
            fail(error_kind::bad_row, {"found ", type_name(sample_)});
    } catch (const error& problem) {
        fail(error_kind::bad_setting, {"a simulated row's `fields` must be a JSON object: ", problem.what()});
    }
    for (const field& part : style.where.key.parts())
        keys_.push_back(part.places().front());
    if (keys_.empty())
        keys_.emplace_back("/id");
    key_is_version_ =
        std::any_of(keys_.begin(), keys_.end(), [this](const std::string& each) { return is_version(each); });
    if (keys_.front().empty() || (key_is_version_ && style.versions.kind == version_kind::time))
        fail(error_kind::bad_setting,
             {"the simulated server needs a key that is neither the whole row nor its time"});

    const time_format& format = style.versions.format;
    if (!format.pattern.empty())
        grain_ = pattern_resolution(format.pattern);
    else if (format.unit == time_unit::epoch_seconds || format.unit == time_unit::epoch_millis)
        grain_ = std::chrono::milliseconds(format.unit == time_unit::epoch_seconds ? 1000 : 1);
}

std::string row_shape::json(const testing::record& row) const {
    std::string text = others_ ? others_(row) : "{}";
    text = with_value(text, "/simulated_revision", cat({row.revision}));
    for (const std::string& pointer : keys_)
        text = with_value(text, pointer, identity(row, pointer));
    for (const keyset_part& part : style_->parts)
        text = with_value(text, part.last, identity(row, part.last));
    if (!style_->versions.at)
        return text;
    const version changed = version_of(row);
    return with_value(text, style_->versions.at.places().front(),
                      changed.kind() == version_kind::time
                          ? time_json(changed.time(), style_->versions.format, {})
                          : changed.to_string());
}

std::string row_shape::tombstone(const testing::record& row) const {
    const marker& removed = style_->where.removed;
    if (!removed.at)
        return json(row);
    return with_value(json(row), removed.at.places().back(),
                      removed.equals.empty() ? "true" : json_string(removed.equals));
}

std::string row_shape::key(const testing::record& row) const {
    std::string joined;
    for (const std::string& pointer : keys_)
        joined += cat({joined.empty() ? "" : "/", scalar_text(identity(row, pointer))});
    return joined;
}

std::optional<std::uint64_t> row_shape::id_in(std::string_view text) {
    text = take_until(text, '/');
    const auto number = to_integer<std::uint64_t>(text);
    return number && *number > 0 ? *number - 1 : testing::record::id_of(text);
}

version row_shape::version_of(const testing::record& row) const {
    if (style_->versions.kind == version_kind::integer)
        return key_is_version_ ? row.id + 1 : row.sequence;
    const time_format& format = style_->versions.format;
    const duration east = format.pattern.empty() ? duration() : format.zone.value_or(std::chrono::minutes(0));
    return row.updated - (((row.updated - instant()) + east) % grain_);
}

bool row_shape::is_version(std::string_view pointer) const {
    return style_->versions.at && style_->versions.at.places().front() == pointer;
}

std::string row_shape::identity(const testing::record& row, std::string_view pointer) const {
    return is_version(pointer) || is_number(find_value(sample_, pointer)) ? cat({row.id + 1})
                                                                          : json_string(row.key());
}

} // namespace pagewalk::detail
