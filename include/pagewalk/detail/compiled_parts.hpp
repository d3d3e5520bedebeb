#pragma once

// In the compiled mode, the templates that most programs instantiate alike are compiled with the library.
// None may have a constraint of its own: clang puts it in the symbol's name, and g++ 12 does not.

#include <pagewalk/core.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/store/memory.hpp>
#include <pagewalk/sync/detail/erased_store.hpp>
#include <pagewalk/views/detail/walk_view.hpp>

#include <memory>

#ifdef PAGEWALK_SEPARATE_COMPILATION

#if PAGEWALK_DEFINITIONS
#define PAGEWALK_INSTANCE template
#else
#define PAGEWALK_INSTANCE extern template
#endif

namespace pagewalk::detail {

PAGEWALK_INSTANCE void walk_plan::set_cursor(by_page);
PAGEWALK_INSTANCE void walk_plan::set_cursor(by_offset);
PAGEWALK_INSTANCE void walk_plan::set_cursor(by_token);
PAGEWALK_INSTANCE void walk_plan::set_cursor(by_durable_token);
PAGEWALK_INSTANCE void walk_plan::set_cursor(by_link);
PAGEWALK_INSTANCE void walk_plan::set_cursor(by_last_key);
PAGEWALK_INSTANCE void walk_plan::set_cursor(by_keyset<>);
PAGEWALK_INSTANCE void walk_plan::set_cursor(single_page);
PAGEWALK_INSTANCE void walk_plan::set_cursor(reanchor<by_page>);
PAGEWALK_INSTANCE void walk_plan::set_cursor(reanchor<by_offset>);

PAGEWALK_INSTANCE std::shared_ptr<const walk_plan> with_policy<true>(const walk_plan&, newest_seen);
PAGEWALK_INSTANCE std::shared_ptr<const walk_plan> with_policy<true>(const walk_plan&, highest_seen);
PAGEWALK_INSTANCE std::shared_ptr<const walk_plan> with_policy<true>(const walk_plan&, server_mark);
PAGEWALK_INSTANCE std::shared_ptr<const walk_plan> with_policy<true>(const walk_plan&, sync_token);
PAGEWALK_INSTANCE std::shared_ptr<const walk_plan> with_policy<true>(const walk_plan&, durable_cursor);

PAGEWALK_INSTANCE std::shared_ptr<view_state<row>> new_walk(any_source<row>&&, walk_request&&);
PAGEWALK_INSTANCE void view_state<row>::fetch();
PAGEWALK_INSTANCE std::unique_ptr<erased_store<row>> erase_store<row>(memory_store<row>&);

} // namespace pagewalk::detail

PAGEWALK_INSTANCE pagewalk::row_view<pagewalk::row>::row_view(any_source<row>, const options&);

#undef PAGEWALK_INSTANCE

#endif
