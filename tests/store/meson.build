keeping_tests += files('memory.cpp', 'sqlite.cpp')
