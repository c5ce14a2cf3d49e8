symbols_sources = files(
  'fnl-address-space.c',
  'fnl-module-set.c',
  'fnl-symbolizer.c',
  'fnl-unwinder.c',
  'modules/fnl-elf-file.c',
  'modules/fnl-frame-entry.c',
  'modules/fnl-frame-table.c',
  'modules/fnl-module.c',
  'names/fnl-debug-file.c',
  'names/fnl-debug-info.c',
  'names/fnl-dwarf-unit.c',
  'names/fnl-function-name.c',
  'names/fnl-jit-map.c',
  'names/fnl-module-names.c',
  'names/fnl-plt.c',
  'names/fnl-range-table.c',
  'names/fnl-symbol-table.c',
  'unwind/fnl-expression.c',
  'unwind/fnl-machine-code.c',
  'unwind/fnl-unwind-rule.c',
  'unwind/fnl-walk-guess.c',
  'unwind/fnl-walk.c',
)

symbols_deps = [
  model_dep,
  dependency('libdw', version: '>= 0.188'),
  dependency('libelf'),
  dependency('liblzma'),
  cc.find_library('iberty'),
]
symbols_dep = declare_dependency(
  link_with: static_library('fnl-symbols', symbols_sources, c_pch: gio_pch, dependencies: symbols_deps),
  include_directories: include_directories('.'),
  dependencies: symbols_deps,
)
