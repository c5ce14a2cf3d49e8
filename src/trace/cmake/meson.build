# The package finds the library from its own place, so that the prefix can be moved.
cmake_steps_up = []
foreach part : get_option('libdir').split('/')
  cmake_steps_up += '..'
endforeach

cmake_config = {
  'VERSION': meson.project_version(),
  'INCLUDEDIR': get_option('libdir').startswith('/') ? get_option('prefix') / get_option('includedir') : '${_fenceline_libdir}' / '/'.join(cmake_steps_up) / get_option('includedir'),
}

foreach name : ['fenceline-trace-config.cmake', 'fenceline-trace-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_config, format: 'cmake@',
                 install_dir: get_option('libdir') / 'cmake/fenceline-trace')
endforeach
