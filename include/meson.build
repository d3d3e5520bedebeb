pagewalk_headers = declare_dependency(include_directories: '.', dependencies: [simdjson, threads])
compiled = get_option('compiled')
compiled_flag = '-DPAGEWALK_SEPARATE_COMPILATION'
compiled_source = files('../src/pagewalk.cpp')
if compiled or development or get_option('install_mirror')
  pagewalk_library = static_library('pagewalk', compiled_source, cpp_args: compiled_flag, dependencies: pagewalk_headers,
                                    install: compiled and not meson.is_subproject())
  pagewalk_compiled = declare_dependency(compile_args: compiled_flag, link_with: pagewalk_library,
                                         dependencies: pagewalk_headers)
endif
pagewalk_dep = compiled ? pagewalk_compiled : pagewalk_headers
meson.override_dependency('pagewalk', pagewalk_dep)

# A project that embeds the headers has no use for them in its own installation.
if meson.is_subproject()
  subdir_done()
endif

install_subdir('pagewalk', install_dir: get_option('includedir'))

import('pkgconfig').generate(
  name: 'pagewalk',
  description: 'Paginated APIs as lazy C++20 ranges, and mirrors that lose no row',
  requires: 'simdjson >= 3.0.1',
  extra_cflags: compiled ? ['-pthread', compiled_flag] : '-pthread',
  libraries: compiled ? [pagewalk_library, '-pthread'] : '-pthread',
  install_dir: get_option('datadir') / 'pkgconfig')

# Meson's own helpers for these two files would need CMake to be installed.
cmake_dir = get_option('prefix') / get_option('datadir') / 'cmake' / 'pagewalk'
foreach name : ['pagewalk-config.cmake', 'pagewalk-config-version.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@', install_dir: cmake_dir,
                 configuration: {'version': meson.project_version(), 'cmake_dir': cmake_dir,
                                 'include_dir': get_option('prefix') / get_option('includedir')})
endforeach
install_data(compiled_source, 'pagewalk-targets.cmake', install_dir: cmake_dir)
