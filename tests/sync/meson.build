keeping_tests += files('poller.cpp', 'quota.cpp', 'refresh.cpp', 'sync.cpp')
