benchmark('sqlite', executable('sqlite_benchmark', 'sqlite.cpp', dependencies: [pagewalk_dep, sqlite]), timeout: 600)

if libpq.found()
  benchmark('postgres', with_postgres, suite: 'servers', timeout: 900,
            args: executable('postgres_benchmark', 'postgres.cpp', include_directories: '../../tests',
                             dependencies: [pagewalk_dep, curl, libpq, loopback]))
endif
