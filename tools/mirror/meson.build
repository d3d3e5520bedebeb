# CLI11 is slow to compile, so the one file that includes it is a unit of its own.
cli11 = dependency('CLI11', version: '>=2.1', include_type: 'system')
mirror_arguments = static_library('mirror_arguments', 'arguments.cpp', dependencies: [pagewalk_dep, cli11])

mirror = executable('pagewalk-mirror',
  'console.cpp', 'described.cpp', 'inspect.cpp', 'keep.cpp', 'list.cpp', 'main.cpp', 'selection.cpp', 'streams.cpp',
  'summary.cpp',
  cpp_args: (libpq.found() ? ['-DMIRROR_HAS_POSTGRES'] : []) + (pugixml.found() ? ['-DMIRROR_HAS_XML'] : []) +
            (libarchive.found() ? ['-DMIRROR_HAS_UNPACK'] : []) + ['-DMIRROR_VERSION="@0@"'.format(meson.project_version())],
  dependencies: [pagewalk_dep, curl, sqlite, libpq, pugixml, libarchive],
  link_with: mirror_arguments,
  override_options: ['unity=on', 'unity_size=100'],
  install: install_mirror)
