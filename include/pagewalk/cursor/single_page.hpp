#pragma once

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/proof/chain.hpp>

namespace pagewalk {

/// For a list that comes whole in one reply.
struct single_page {
    static step advance(position& /*at*/, const page_info& page) {
        return {.last = true, .evidence = detail::chain_proof::only_page(page)};
    }

    static void write(const position& /*at*/, request& /*into*/) {}
};

} // namespace pagewalk
