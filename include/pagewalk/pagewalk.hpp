#pragma once

// Everything that needs only simdjson. Opt into the rest by its own header: http/curl.hpp, store/sqlite.hpp,
// store/postgres.hpp, send/send.hpp, the presets in apis/, and the kit in testing/.

#include <pagewalk/core/print.hpp>
#include <pagewalk/cursor/by_last_key.hpp>
#include <pagewalk/cursor/by_link.hpp>
#include <pagewalk/cursor/by_position.hpp>
#include <pagewalk/cursor/by_token.hpp>
#include <pagewalk/cursor/reanchor.hpp>
#include <pagewalk/cursor/single_page.hpp>
#include <pagewalk/detail/compiled_parts.hpp>
#include <pagewalk/http/quota.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/source/changes.hpp>
#include <pagewalk/source/fetch.hpp>
#include <pagewalk/source/http_walk.hpp>
#include <pagewalk/store/checkpoint_file.hpp>
#include <pagewalk/store/memory.hpp>
#include <pagewalk/sync/children.hpp>
#include <pagewalk/sync/http_sync.hpp>
#include <pagewalk/sync/poller.hpp>
#include <pagewalk/sync/reconcile.hpp>
#include <pagewalk/sync/refresh.hpp>
#include <pagewalk/sync/sync.hpp>
#include <pagewalk/views/as.hpp>
#include <pagewalk/views/batches.hpp>
#include <pagewalk/views/children.hpp>
#include <pagewalk/views/dedupe.hpp>
#include <pagewalk/views/limit.hpp>
#include <pagewalk/views/pages.hpp>
#include <pagewalk/views/prefetch.hpp>
#include <pagewalk/views/rows.hpp>
#include <pagewalk/watermark/durable_cursor.hpp>
#include <pagewalk/watermark/highest_seen.hpp>
#include <pagewalk/watermark/newest_seen.hpp>
#include <pagewalk/watermark/server_mark.hpp>
#include <pagewalk/watermark/sync_token.hpp>
