reading_tests += files('any_source.cpp', 'function_source.cpp', 'http_walk.cpp', 'row_traits.cpp', 'steering.cpp')
