against_servers = executable('against_servers', 'drf.cpp', 'couchdb.cpp', 'gitea.cpp',
                             dependencies: test_deps, override_options: unit_options)

# All but Django are taken from the prefix that PAGEWALK_SERVERS names.
foreach server : ['drf', 'couchdb', 'gitea', 'datasette', 'json_server', 'etcd', 'seaweedfs', 'oidc']
  test(server, python, args: ['-B', files('run.py'), server, against_servers, mirror],
       suite: 'servers', env: test_env, timeout: 300)
endforeach
