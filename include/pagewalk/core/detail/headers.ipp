// Defines what core/headers.hpp declares.

namespace pagewalk {

void headers::set(std::string_view name, std::string_view value) {
    std::erase_if(lines_,
                  [name](const name_value& line) { return detail::equal_ignoring_case(line.name, name); });
    add(name, value);
}

std::optional<std::string> headers::find(std::string_view name) const {
    std::optional<std::string> joined;
    for (const name_value& line : lines_) {
        if (detail::equal_ignoring_case(line.name, name))
            (joined ? joined->append(", ") : joined.emplace()).append(line.value);
    }
    return joined;
}

} // namespace pagewalk
