// A file that is handed its source needs only the headers of the range and of its rows.

#include <pagewalk/json/row.hpp>
#include <pagewalk/views/rows.hpp>

// NOLINTNEXTLINE(misc-use-internal-linkage): another file would call it
std::size_t key_bytes(const pagewalk::any_source<>& source) {
    std::size_t total = 0;
    for (const pagewalk::row& row : pagewalk::rows(source))
        total += row.key().size() + row.get<std::string>("/name").size();
    return total;
}
