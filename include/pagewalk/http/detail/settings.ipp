// Defines what http/settings.hpp declares.

namespace pagewalk::detail {

field any_of(std::string_view pointers) {
    field all;
    while (!pointers.empty())
        all = all.or_else(take_until(pointers, ' '));
    return all;
}

} // namespace pagewalk::detail
