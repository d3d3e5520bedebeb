reading_tests += files('any_source.cpp', 'function_source.cpp', 'http_walk.cpp', 'own_source.cpp', 'row_traits.cpp', 'walk_engine.cpp')
