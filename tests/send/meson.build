keeping_tests += files('send.cpp', 'simulation.cpp')
