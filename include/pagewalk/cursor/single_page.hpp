#pragma once

#include <pagewalk/cursor/cursor.hpp>

namespace pagewalk {

/// For a list that comes whole in one reply.
struct single_page {
    static step advance(position& /*at*/, const page_info& page) {
        if (detail::says_more(page).value_or(false) || page.total > page.rows.size() || page.pages > 1U) {
            return {.last = true,
                    .missing = true,
                    .known = completeness::unproven,
                    .reason = "the reply says that the list has more rows than its single page"};
        }
        return {.last = true, .known = completeness::proven};
    }

    static void write(const position& /*at*/, request& /*into*/) {}
};

} // namespace pagewalk
