parsing_tests += files(
  'checkpoint.cpp', 'error.cpp', 'instant.cpp', 'latest_reads.cpp', 'position.cpp', 'timestamp.cpp',
  'version.cpp')
