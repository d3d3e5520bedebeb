parsing_tests += files(
  'any_transport.cpp', 'auth.cpp', 'curl.cpp', 'http_date.cpp', 'limits.cpp', 'link.cpp', 'origins.cpp', 'reply_reader.cpp',
  'retries.cpp', 'secrets.cpp', 'stalled_lookup.cpp', 'trace.cpp', 'url.cpp')
