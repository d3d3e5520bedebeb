reading_tests += files('as.cpp', 'batches.cpp', 'dedupe.cpp', 'limit.cpp', 'memory_use.cpp', 'pages.cpp', 'rows.cpp')
# With the other tests of threads, which CI also runs under TSan.
keeping_tests += files('prefetch.cpp')
