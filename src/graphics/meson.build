graphics_sources = files(
  'fnl-canvas.c',
  'fnl-flame-graph.c',
  'fnl-font.c',
  'fnl-picture.c',
  'fnl-theme.c',
  'fnl-treemap-layout.c',
  'fnl-treemap-painter.c',
)

graphics_deps = [analysis_dep, dependency('pangocairo'), dependency('cairo-svg')]
graphics_dep = declare_dependency(
  link_with: static_library('fnl-graphics', graphics_sources, c_pch: gio_pch, dependencies: graphics_deps),
  include_directories: include_directories('.'),
  dependencies: graphics_deps,
)
