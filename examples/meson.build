httplib = dependency('cpp-httplib', include_type: 'system')
loopback = declare_dependency(
  include_directories: '.',
  link_with: static_library('loopback', 'support/loopback.cpp', dependencies: [pagewalk_dep, httplib]),
  dependencies: httplib.partial_dependency(link_args: true))

test('demo', executable('pagewalk-demo', 'demo/main.cpp', dependencies: [pagewalk_dep, curl, sqlite, loopback]),
     suite: 'examples', env: {'no_proxy': '127.0.0.1'}, timeout: 120)

# Each runs against a stand-in, and fails if it does not get what it shows. Unoptimised, they build in half the time.
foreach name : [
  'asio',
  'crash_proof_sink',
  'described',
  'errors_as_values',
  'event_loop',
  'keyset',
  'oauth2',
  'own_parts',
  'own_source',
  'test_your_sink',
  'tour',
  'tree',
  'vendors',
  'webhooks',
]
  test(name, executable(name, name + '.cpp', dependencies: [pagewalk_dep, curl, sqlite, loopback],
                        override_options: 'optimization=0'),
       suite: 'examples', env: {'no_proxy': '127.0.0.1'}, timeout: 120)
endforeach

if pfr.found()
  test('your_structs', executable('your_structs', 'your_structs.cpp', dependencies: [pagewalk_dep, sqlite, pfr],
                                  override_options: 'optimization=0'),
       suite: 'examples')
endif
