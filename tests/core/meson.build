parsing_tests += files(
  'batch.cpp', 'checkpoint.cpp', 'error.cpp', 'files.cpp', 'hash.cpp', 'instant.cpp', 'latest_reads.cpp',
  'position.cpp', 'print.cpp', 'sha256.cpp', 'timestamp.cpp', 'utc_reader.cpp', 'version.cpp')
