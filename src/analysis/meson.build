analysis_sources = files(
  'fnl-arrow.c',
  'fnl-call-tree.c',
  'fnl-fences.c',
  'fnl-findings.c',
  'fnl-frame-summary.c',
  'fnl-gpu-frames.c',
  'fnl-histogram.c',
  'fnl-idle-tables.c',
  'fnl-idle.c',
  'fnl-pieces.c',
  'fnl-place.c',
  'fnl-query.c',
  'fnl-queue.c',
  'fnl-rows.c',
  'fnl-scan.c',
  'fnl-sieve.c',
  'fnl-summary.c',
  'fnl-task-arrows.c',
  'fnl-task-path.c',
  'fnl-task-table.c',
  'fnl-timer-plot.c',
  'fnl-timer-stats.c',
  'fnl-timer-table.c',
  'fnl-waits.c',
)

analysis_deps = [gio_dep, model_dep]
analysis_dep = declare_dependency(
  link_with: static_library('fnl-analysis', analysis_sources, dependencies: analysis_deps),
  include_directories: include_directories('.'),
  dependencies: analysis_deps,
)
