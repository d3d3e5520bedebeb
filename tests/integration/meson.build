against_servers = executable('against_servers', 'drf.cpp', 'couchdb.cpp', 'gitea.cpp',
                             dependencies: test_deps, override_options: unit_options)

tutorial = []
foreach name : ['issues', 'keep'] + (pfr.found() ? ['structs'] : [])
  tutorial += executable(name, '../../examples/tutorial' / name + '.cpp',
                         dependencies: [pagewalk_dep, curl, sqlite, pfr], override_options: 'optimization=0')
endforeach

# All but Django are taken from the prefix that PAGEWALK_SERVERS names.
foreach server : ['drf', 'couchdb', 'gitea', 'datasette', 'json_server', 'etcd', 'seaweedfs', 'oidc']
  test(server, python, args: ['-B', files('run.py'), server, against_servers, mirror, tutorial],
       suite: 'servers', env: test_env, timeout: 300)
endforeach
