against_servers = executable('against_servers', 'drf.cpp', 'couchdb.cpp', 'gitea.cpp',
                             dependencies: test_deps, override_options: unit_options)

# CouchDB and Gitea are taken from the conda prefix that PAGEWALK_SERVERS names.
foreach server : ['drf', 'couchdb', 'gitea']
  test(server, python, args: ['-B', files('run.py'), server, against_servers],
       suite: 'servers', env: test_env, timeout: 300)
endforeach
