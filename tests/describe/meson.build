describing_tests += files('param.cpp')
