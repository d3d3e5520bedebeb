programs += executable('sqlite_benchmark', 'sqlite.cpp', dependencies: [pagewalk_dep, sqlite])
benchmark('sqlite', programs[-1], timeout: 600)

if libpq.found()
  programs += executable('postgres_benchmark', 'postgres.cpp', include_directories: '../../tests',
                         dependencies: [pagewalk_dep, curl, libpq, loopback])
  benchmark('postgres', with_postgres, suite: 'servers', timeout: 900, args: programs[-1])
endif
