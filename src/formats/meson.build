lz4_dep = dependency('liblz4')
zlib_dep = dependency('zlib')
zstd_dep = dependency('libzstd')

formats_sources = files(
  'fnl-block-source.c',
  'fnl-carry.c',
  'fnl-decoder.c',
  'fnl-formats.c',
  'fnl-inflater.c',
  'fnl-load.c',
  'fnl-read-options.c',
  'fnl-text-input.c',
)

# Each format has a directory, whose meson.build adds to formats_sources. Its headers are included
# as "directory/name.h".
subdir('captures')
subdir('chrome')
subdir('events')
subdir('export')
subdir('fnl')
subdir('json')
subdir('perfetto')
subdir('csv')
subdir('utrace')

# Last, since it takes a digest of the sources above.
subdir('cache')

formats_deps = [model_dep, gio_dep, lz4_dep, trace_wire_dep, zlib_dep, zstd_dep]
formats_dep = declare_dependency(
  link_with: static_library('fnl-formats', formats_sources, dependencies: formats_deps),
  include_directories: include_directories('.'),
  dependencies: formats_deps,
)
