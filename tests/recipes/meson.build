reading_tests += files('lists.cpp', 'feeds.cpp', 'github.cpp', 'children.cpp', 'endpoint.cpp')
