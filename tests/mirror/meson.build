test('mirror', python, args: ['-B', files('test_mirror.py'), mirror], suite: 'unit', env: test_env, timeout: 120)
