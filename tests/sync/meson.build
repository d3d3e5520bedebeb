keeping_tests += files('poller.cpp', 'quota.cpp', 'reconcile.cpp', 'refresh.cpp', 'sync.cpp')
