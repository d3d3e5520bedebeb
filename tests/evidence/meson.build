paging_tests += files('coverage.cpp', 'gate.cpp')
