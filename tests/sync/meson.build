keeping_tests += files('own_names.cpp', 'poller.cpp', 'quota.cpp', 'reconcile.cpp', 'refresh.cpp', 'sync.cpp')
