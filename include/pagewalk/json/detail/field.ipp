// Defines what json/field.hpp declares.

namespace pagewalk {

field::field(const char* pointer) : field(std::string_view(pointer)) {}
field::field(const std::string& pointer) : field(std::string_view(pointer)) {}

field::field(std::string_view pointer) {
    detail::require_pointer(pointer);
    places_.emplace_back(pointer);
}

key_fields::key_fields(const char* pointer) : key_fields(field(pointer)) {}

field field::header(std::string_view name) {
    if (name.empty() || name.front() == '/')
        detail::fail(error_kind::bad_setting, {"\"", name, "\" is not a header's name"});
    field made;
    made.places_.emplace_back(name);
    return made;
}

field field::or_else(const field& fallback) const {
    field both = *this;
    for (const std::string& place : fallback.places_)
        both.places_.push_back(place);
    return both;
}

key_fields key_fields::optional(std::size_t part) const {
    key_fields made = *this;
    made.optional_.resize(parts_.size());
    if (part < parts_.size())
        made.optional_[part] = true;
    if (part >= parts_.size() || made.optional_ == std::vector<bool>(parts_.size(), true))
        detail::fail(error_kind::bad_setting,
                     {"a key needs a part that is not optional, beside those that are"});
    return made;
}

key_fields key_fields::of(std::vector<field> parts) {
    key_fields made = field();
    made.parts_ = std::move(parts);
    return made;
}

} // namespace pagewalk
