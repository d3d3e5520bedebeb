#pragma once

#include <pagewalk/http/param.hpp>

#include <string>
#include <string_view>

namespace pagewalk::detail {

inline constexpr const char* form_type = "application/x-www-form-urlencoded";

inline void add_to_form(std::string& form, std::string_view name, std::string_view value) {
    form += cat({form.empty() ? "" : "&", percent_encoded(name), "=", percent_encoded(value)});
}

/// The members of a JSON object as a form. An array repeats its name, and an object is sent as its JSON.
inline std::string form_of(std::string_view object) {
    std::string form;
    for (json_children member(trimmed(object)); member.next();) {
        const std::string name = decoded_name(member.name);
        if (!member.value.starts_with('[') && member.value != "null")
            add_to_form(form, name, scalar_text(member.value));
        for (json_children each(member.value); member.value.starts_with('[') && each.next();)
            add_to_form(form, name, scalar_text(each.value));
    }
    return form;
}

} // namespace pagewalk::detail
