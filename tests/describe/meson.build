describing_tests += files('check.cpp', 'description.cpp', 'draft.cpp', 'formats.cpp', 'param.cpp', 'shapes.cpp',
                          'sqlite_views.cpp', 'xml.cpp')
