describing_tests += files()
