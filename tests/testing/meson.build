parsing_tests += files('make.cpp')
