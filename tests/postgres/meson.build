if libpq.found()
  with_postgres = find_program('../../scripts/with-postgres')
  postgres_tests = executable('postgres_tests', 'mirror.cpp', 'postgres.cpp', 'postgres_quota.cpp', 'silence.cpp',
                              'views.cpp', 'workers.cpp',
                              dependencies: [test_deps, libpq], override_options: unit_options)
  test('postgres', with_postgres, args: postgres_tests, suite: 'servers', timeout: 600, is_parallel: false,
       env: {'PAGEWALK_MIRROR': mirror.full_path()}, depends: mirror, workdir: meson.project_source_root() / 'tests')

  test('postgres_transaction', with_postgres, suite: 'servers', timeout: 120,
       args: executable('postgres_transaction', '../../examples/postgres_transaction.cpp',
                        dependencies: [pagewalk_dep, libpq], override_options: 'optimization=0'))
endif
