cpp.has_header('doctest/doctest.h', required: true)
doctest = declare_dependency(
  include_directories: '.',
  compile_args: '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS',
  link_with: static_library('doctest_main', 'support/main.cpp', override_options: 'optimization=0'))
test_env = {'no_proxy': '127.0.0.1,localhost'}
test_deps = [pagewalk_dep, doctest, curl, sqlite, pugixml, libarchive, fmt, loopback]

# Each folder adds its files to a group. A group is one program, compiled as one unit, because the headers
# cost more than the tests; so each file keeps its names in a namespace of its own.
unit_options = ['unity=on', 'unity_size=1000', 'optimization=0']
parsing_tests = []
paging_tests = []
reading_tests = files('compile/near_fits.cpp')
keeping_tests = []
describing_tests = []
foreach folder : ['core', 'json', 'http', 'cursor', 'watermark', 'source', 'views', 'store', 'sync', 'send', 'apis', 'recipes',
                  'describe', 'testing', 'proof', 'hazards']
  subdir(folder)
endforeach
groups = {'parsing': parsing_tests, 'paging': paging_tests, 'reading': reading_tests, 'keeping': keeping_tests,
          'describing': describing_tests}
# With -Dunity_size=1000 they are all one group. That is less work, but leaves other cores idle.
if get_option('unity_size') >= 1000
  groups = {'together': parsing_tests + paging_tests + reading_tests + keeping_tests + describing_tests}
endif
foreach name, sources : groups
  test(name, executable(name, sources, dependencies: test_deps, override_options: unit_options),
       suite: 'unit', env: test_env, workdir: meson.current_source_dir(), timeout: 300)
endforeach

# Its header makes every aggregate a `json_struct`, which other tests must do without.
if pfr.found()
  test('pfr', executable('pfr', 'json/pfr.cpp', dependencies: [pagewalk_dep, doctest, pfr],
                         override_options: 'optimization=0'), suite: 'unit')
endif

# These define their own programs. `scripts/test` leaves out the suites 'servers', 'slow', 'link' and 'benchmarks'.
foreach folder : ['simulation', 'compile', 'mirror', 'postgres', 'integration']
  subdir(folder)
endforeach

foreach name, extra : {'network': [curl, loopback, dependency('libcrypto')], 'parts_alone': []}
  test(name, executable(name, '../examples' / name + '.cpp', dependencies: [pagewalk_dep, extra],
                        override_options: 'optimization=0'),
       suite: 'examples', env: test_env, timeout: 120)
endforeach

test('doc-snippets', python, args: [files('../scripts/doc_snippets.py'), '--check'], suite: 'docs')
test('doc-reference', python, args: [files('../scripts/doc_reference.py'), '--check'], suite: 'docs')
