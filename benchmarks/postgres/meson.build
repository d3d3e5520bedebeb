if libpq.found()
  benchmark('postgres', with_postgres, suite: 'servers', timeout: 600,
            args: executable('postgres_benchmark', 'main.cpp', include_directories: '../../tests',
                             dependencies: [pagewalk_dep, curl, libpq, loopback]))
endif
