paging_tests += files('coverage.cpp', 'fingerprint_set.cpp', 'gate.cpp')
