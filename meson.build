project('pagewalk', 'cpp', version: '0.2.0', license: 'MIT', meson_version: '>=1.0.0',
        default_options: ['cpp_std=c++20', 'buildtype=release', 'optimization=2', 'warning_level=3',
                          'pkgconfig.relocatable=true'])

simdjson = dependency('simdjson', version: '>=3.0.1', include_type: 'system')
threads = dependency('threads')
development = get_option('development').disable_auto_if(meson.is_subproject()).allowed()
if development
  cpp = meson.get_compiler('cpp')
  add_project_arguments('-Wshadow', '-Wconversion', '-Wsign-conversion', language: 'cpp')
  # g++ is quicker with these, and may take a gigabyte more for each file.
  add_project_arguments(cpp.get_supported_arguments('-ffold-simple-inlines'),
                        cpp.get_id() == 'gcc' ? '--param=ggc-min-heapsize=1048576' : [], language: 'cpp')
  # Asio 1.22 does not see that clang has coroutines.
  asio_flags = ['-DASIO_HAS_CO_AWAIT', '-DASIO_HAS_STD_COROUTINE']
  add_project_arguments(asio_flags, language: 'cpp')
endif
subdir('include')
if not meson.is_subproject()
  install_data('tools/mirror/description.schema.json', install_dir: get_option('datadir') / 'pagewalk')
endif

install_mirror = get_option('install_mirror')
if development or install_mirror
  # Programs, tests and examples share one compiled library. Those that test the default mode take `pagewalk_headers`.
  pagewalk_dep = pagewalk_compiled
  curl = dependency('libcurl', version: '>=7.85', include_type: 'system')
  sqlite = dependency('sqlite3', version: '>=3.24', include_type: 'system')
  libpq = dependency('libpq', required: false, include_type: 'system')
  pugixml = dependency('pugixml', required: development, include_type: 'system')
  libarchive = dependency('libarchive', required: development, include_type: 'system')
  subdir('tools/mirror')
endif
if development
  python = find_program('python3')
  fmt = dependency('fmt', version: '>=9', include_type: 'system')
  # Boost.PFR 1.84 or later: the system's, or the one that scripts/configure fetched.
  boost = import('fs').is_dir('.cache/boost/include') ? [include_directories('.cache/boost/include', is_system: true)] : []
  pfr = declare_dependency(include_directories: boost)
  if not cpp.has_header('boost/pfr/core_name.hpp', include_directories: boost)
    warning('Without Boost 1.84 or later, the tests of <pagewalk/json/pfr.hpp> are left out.')
    pfr = dependency('', required: false)
  endif
  subdir('examples')
  subdir('tests')
  subdir('benchmarks')
endif
