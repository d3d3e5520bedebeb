keeping_tests += files('afflux.cpp', 'earhiva.cpp', 'earhiva_send.cpp', 'locco.cpp', 'testing_server.cpp')
