// Defines what source/fetch.hpp declares.

#include <pagewalk/source/detail/item_request.hpp>
#include <pagewalk/source/detail/single_call.hpp>

namespace pagewalk::detail {

fetched_row fetch_row(const http_list& list, std::string_view id, const options& settings, report& counts) {
    return get_row(list.via(), item_request(list, id, settings.cancel), item_layout(list), settings, counts);
}

} // namespace pagewalk::detail
