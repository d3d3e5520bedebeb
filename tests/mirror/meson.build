test('mirror', python, args: ['-B', files('test_mirror.py'), mirror], suite: 'unit', env: test_env, timeout: 120)
described = ['-B', files('test_descriptions.py'), mirror]
test('mirror-descriptions', python, args: described, suite: 'unit', env: test_env, timeout: 120)
if libpq.found()
  test('mirror-descriptions-postgres', find_program('../../scripts/with-postgres'),
       args: [python.full_path(), described, 'Keep', 'Unattended', 'Views'], suite: 'servers', env: test_env, timeout: 300)
endif

# Debian installs jsonschema for its own Python only.
test('schema', find_program('/usr/bin/python3', 'python3'), args: ['-B', files('../describe/check_schema.py'), mirror],
     suite: 'servers', timeout: 120)
