keeping_tests += files('asio.cpp', 'children.cpp', 'concurrency.cpp', 'http_sync.cpp', 'own_names.cpp', 'poller.cpp',
                       'quota.cpp', 'reconcile.cpp', 'refresh.cpp', 'sync.cpp')
