pagewalk_dep = declare_dependency(include_directories: '.', dependencies: [simdjson, threads])
meson.override_dependency('pagewalk', pagewalk_dep)
