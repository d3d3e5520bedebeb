compiler = cpp.cmd_array() + ['-std=' + get_option('cpp_std'), '-fsyntax-only', '-Wall', '-Wextra', '-Wpedantic',
                              '-Wshadow', '-Wconversion', '-Wsign-conversion', '-Werror',
                              '-I' + meson.project_source_root() / 'include']
foreach library : [simdjson, curl, sqlite, libpq]
  headers = library.found() ? library.get_variable(pkgconfig: 'includedir', default_value: '') : ''
  # Naming the standard folder again would break the C++ library's `#include_next`.
  if headers not in ['', '/usr/include']
    compiler += ['-isystem', headers]
  endif
endforeach

foreach name : ['concepts', 'rows_alone']
  test(name, find_program('env'), args: [compiler, compiled_flag, asio_flags, '-DWITH_ASIO', files(name + '.cpp')],
       suite: 'compile', timeout: 120)
endforeach
foreach name : ['mistakes', 'part_mistakes', 'store_mistakes']
  test(name, python, suite: 'slow', timeout: 600,
       args: ['-B', files('check_mistakes.py', name + '.cpp'), compiler, compiled_flag])
endforeach
test('includes', python, args: files('check_includes.py'), suite: 'compile')
test('words', python, args: files('check_words.py'), suite: 'compile')
test('reference', python, args: files('check_reference.py'), suite: 'docs')
test('links', python, args: files('check_links.py'), suite: 'docs')

# Two files in the default mode, headers alone, and with different flags.
plain = static_library('plain', 'link/plain.cpp', dependencies: pagewalk_headers, override_options: 'optimization=0')
tuned = static_library('tuned', 'link/tuned.cpp', dependencies: pagewalk_headers, override_options: 'optimization=g',
                       cpp_args: cpp.get_supported_arguments('-march=native'))
foreach name, parts : {'link-plain-first': [plain, tuned], 'link-tuned-first': [tuned, plain]}
  test(name, executable(name, link_whole: parts, dependencies: pagewalk_headers), suite: 'link')
endforeach
