parsing_tests += files(
  'batch.cpp', 'cancellation.cpp', 'checkpoint.cpp', 'error.cpp', 'files.cpp', 'fmt.cpp', 'hash.cpp', 'instant.cpp',
  'latest_reads.cpp', 'position.cpp', 'print.cpp', 'result.cpp', 'sha256.cpp', 'timestamp.cpp',
  'utc_reader.cpp', 'version.cpp')
