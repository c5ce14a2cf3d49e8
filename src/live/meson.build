live_sources = files(
  'fnl-flight.c',
  'fnl-games.c',
  'fnl-intake.c',
  'fnl-prologue.c',
  'fnl-recording-thread.c',
  'fnl-recording.c',
  'fnl-source-launch.c',
  'fnl-source-unreal.c',
  'fnl-source.c',
  'fnl-spool.c',
)

live_deps = [formats_dep, dependency('gio-unix-2.0')]
live_dep = declare_dependency(
  link_with: static_library('fnl-live', live_sources, dependencies: live_deps),
  include_directories: include_directories('.'),
  dependencies: live_deps,
)
