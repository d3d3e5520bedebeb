paging_tests += files('count.cpp', 'end.cpp', 'join.cpp', 'leave.cpp')
