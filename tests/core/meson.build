parsing_tests += files(
  'batch.cpp', 'checkpoint.cpp', 'error.cpp', 'instant.cpp', 'latest_reads.cpp', 'position.cpp', 'print.cpp', 'timestamp.cpp',
  'version.cpp')
