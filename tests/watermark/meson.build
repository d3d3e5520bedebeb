paging_tests += files('durable_cursor.cpp', 'highest_seen.cpp', 'newest_seen.cpp', 'policy.cpp',
                      'server_mark.cpp', 'sync_token.cpp')
