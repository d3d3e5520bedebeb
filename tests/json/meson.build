parsing_tests += files(
  'compare.cpp', 'decoder.cpp', 'edit.cpp', 'equal_bytes.cpp', 'escapes.cpp', 'huge_reply.cpp', 'learned_shape.cpp',
  'mapping.cpp', 'missing_rows.cpp', 'page_parser.cpp', 'row.cpp', 'row_reader.cpp', 'token_index.cpp', 'traits.cpp',
  'truth.cpp')
