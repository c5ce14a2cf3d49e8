live_sources = files(
  'fnl-flight-recorder.c',
  'fnl-intake.c',
  'fnl-recording-thread.c',
  'fnl-recording.c',
  'fnl-spool.c',
  'protocols/fnl-protocol-fenceline.c',
  'protocols/fnl-protocol-unreal.c',
  'protocols/fnl-protocol.c',
  'protocols/tracy/fnl-protocol-tracy.c',
  'protocols/tracy/fnl-source-tracy.c',
  'protocols/tracy/fnl-tracy-discovery.c',
  'protocols/tracy/fnl-tracy-handshake.c',
  'sources/fnl-discovery.c',
  'sources/fnl-source-launch.c',
  'sources/fnl-source-unreal.c',
  'sources/fnl-source.c',
)

live_deps = [formats_dep, dependency('gio-unix-2.0')]
live_dep = declare_dependency(
  link_with: static_library('fnl-live', live_sources, dependencies: live_deps),
  include_directories: include_directories('.'),
  dependencies: live_deps,
)
