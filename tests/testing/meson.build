parsing_tests += files('make.cpp')
describing_tests += files('serve.cpp')
