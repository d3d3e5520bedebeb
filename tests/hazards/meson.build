paging_tests += files('caches.cpp', 'caps.cpp', 'credentials.cpp', 'doubt.cpp', 'growing_lists.cpp', 'hidden_positions.cpp', 'keys.cpp',
                      'lost_rows.cpp', 'stuck_walks.cpp', 'times.cpp')
