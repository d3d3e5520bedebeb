describing_tests += files('check.cpp', 'description.cpp', 'draft.cpp', 'draft_filters.cpp', 'formats.cpp', 'param.cpp',
                          'real_apis.cpp', 'shapes.cpp', 'sign_in.cpp', 'sqlite_views.cpp', 'trees.cpp', 'xml.cpp')
