keeping_tests += files('send.cpp')
