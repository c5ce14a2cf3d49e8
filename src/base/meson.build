base_sources = files(
  'fnl-basics.c',
  'fnl-blob-arena.c',
  'fnl-error.c',
  'fnl-filter.c',
  'fnl-id-map.c',
  'fnl-input.c',
  'fnl-interner.c',
  'fnl-out-of-memory.c',
  'fnl-output.c',
  'fnl-packed-page.c',
  'fnl-paged-array-search.c',
  'fnl-paged-array.c',
  'fnl-parallel.c',
  'fnl-phrase.c',
  'fnl-placeholder.c',
  'fnl-program.c',
  'fnl-table-sort.c',
  'fnl-table.c',
  'fnl-text.c',
  'fnl-time.c',
  'fnl-worker.c',
)

base_deps = [config_dep, gio_dep, math_dep, xxhash_dep]
base_dep = declare_dependency(
  link_with: static_library('fnl-base', base_sources, c_pch: gio_pch, dependencies: base_deps),
  include_directories: include_directories('.'),
  dependencies: base_deps,
)
