google_benchmark = dependency('benchmark', include_type: 'system')

parse_dedupe = executable('parse_dedupe',
  'parse/main.cpp', 'parse/corpus.cpp', 'parse/with_pagewalk.cpp', 'parse/by_hand.cpp',
  # RapidJSON 1.1.0 has a member template that is never used and does not compile, which clang 19 notices.
  cpp_args: ['-DNDEBUG', cpp.get_id() == 'clang' ? ['-fdelayed-template-parsing', '-Wno-delayed-template-parsing-in-cxx20'] : []],
  dependencies: [pagewalk_dep, google_benchmark])

# Not for its times: every contender checks its result.
test('contenders-agree', parse_dedupe, suite: 'benchmarks', timeout: 300,
     args: ['--benchmark_min_time=0',
            '--benchmark_filter=^(small|business|integer_keys|eight_fields|(small|irregular|pretty|reordered|escaped)_list)/'])

end_to_end = executable('end_to_end', 'end_to_end.cpp',
  cpp_args: '-DMIRROR_PROGRAM="@0@"'.format(mirror.full_path()),
  dependencies: [pagewalk_dep, google_benchmark, loopback])

concurrency = executable('concurrency', 'concurrency.cpp', include_directories: '../tests',
  dependencies: [pagewalk_dep, curl, sqlite, loopback])

tree = executable('tree', 'tree.cpp', dependencies: [pagewalk_dep, curl, sqlite, loopback])
benchmark('tree', tree, timeout: 600)

own_structs = executable('own_structs', 'own_structs.cpp', dependencies: [pagewalk_headers, google_benchmark])

programs = [parse_dedupe, own_structs, end_to_end, concurrency, tree]
subdir('stores')
alias_target('all-benchmarks', programs)
