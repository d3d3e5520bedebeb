parsing_tests += files(
  'edit.cpp', 'mapping.cpp', 'page_parser.cpp', 'row.cpp', 'row_reader.cpp')
