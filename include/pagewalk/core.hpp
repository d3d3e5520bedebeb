#pragma once

// Sources, cursors, policies and ranges of your own structs. It needs neither simdjson nor HTTP.

#include <pagewalk/core/print.hpp>
#include <pagewalk/cursor/by_keyset.hpp>
#include <pagewalk/cursor/by_last_key.hpp>
#include <pagewalk/cursor/by_link.hpp>
#include <pagewalk/cursor/by_position.hpp>
#include <pagewalk/cursor/by_token.hpp>
#include <pagewalk/cursor/reanchor.hpp>
#include <pagewalk/cursor/single_page.hpp>
#include <pagewalk/source/changes.hpp>
#include <pagewalk/views/batches.hpp>
#include <pagewalk/views/dedupe.hpp>
#include <pagewalk/views/limit.hpp>
#include <pagewalk/views/pages.hpp>
#include <pagewalk/views/results.hpp>
#include <pagewalk/views/rows.hpp>
#include <pagewalk/watermark/durable_cursor.hpp>
#include <pagewalk/watermark/highest_seen.hpp>
#include <pagewalk/watermark/newest_seen.hpp>
#include <pagewalk/watermark/server_mark.hpp>
#include <pagewalk/watermark/sync_token.hpp>
