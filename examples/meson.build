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
  'event_loop',
  'keyset',
  'oauth2',
  'own_parts',
  'own_source',
  'tour',
  'tree',
  'vendors',
  'webhooks',
]
  test(name, executable(name, name + '.cpp', dependencies: [pagewalk_dep, curl, sqlite, loopback],
                        override_options: 'optimization=0'),
       suite: 'examples', env: {'no_proxy': '127.0.0.1'}, timeout: 120)
endforeach
