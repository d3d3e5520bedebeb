keeping_tests += files('checkpoint_file.cpp', 'formats.cpp', 'memory.cpp', 'sqlite.cpp', 'sqlite_audit.cpp',
                       'sqlite_formats.cpp', 'sqlite_race.cpp', 'sqlite_structs.cpp')
