#pragma once

#include <pagewalk/json/row.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace pagewalk::detail {

/// Gathers a whole list of rows with no key, so that one commit replaces it.
class snapshot {
public:
    PAGEWALK_DECL void add(const batch<row>& page);

    /// A row's key is its hash and its number among the rows of that hash. So equal rows are all kept, and
    /// one that has not changed is not written again.
    PAGEWALK_DECL batch<row> take();

private:
    std::string texts_;
    std::vector<std::size_t> lengths_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/snapshot.ipp>
#endif
