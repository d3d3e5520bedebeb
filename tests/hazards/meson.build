paging_tests += files('caps.cpp', 'lost_rows.cpp', 'stuck_walks.cpp')
