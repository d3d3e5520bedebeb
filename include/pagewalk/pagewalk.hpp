#pragma once

// Everything that needs only simdjson. Opt into the rest by its own header: http/curl.hpp, store/sqlite.hpp,
// store/postgres.hpp, json/pfr.hpp, core/fmt.hpp, send/send.hpp, the presets in apis/, and the kit in
// testing/.

#include <pagewalk/core.hpp>
#include <pagewalk/detail/compiled_parts.hpp>
#include <pagewalk/http/quota.hpp>
#include <pagewalk/http/sign_in.hpp>
#include <pagewalk/source/api.hpp>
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
#include <pagewalk/sync/tree.hpp>
#include <pagewalk/sync/try.hpp>
#include <pagewalk/views/as.hpp>
#include <pagewalk/views/children.hpp>
#include <pagewalk/views/prefetch.hpp>
