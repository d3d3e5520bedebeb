paging_tests += files('busy_lists.cpp', 'caches.cpp', 'caps.cpp', 'counters.cpp', 'credentials.cpp', 'doubt.cpp',
                      'growing_lists.cpp', 'hidden_positions.cpp', 'keys.cpp', 'lost_rows.cpp', 'stuck_walks.cpp',
                      'times.cpp')
