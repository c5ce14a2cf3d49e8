# An index is good only for the code that wrote it: a reader that has changed may make another
# session of the same trace.
#
# The script runs on every build, since only it knows the files. The header is rewritten, and its
# one user recompiled, only when the digest has changed.
source_digest = custom_target('fnl-source-digest.h',
  output: 'fnl-source-digest.h',
  command: [find_program('digest-sources'), meson.project_source_root() / 'src'],
  capture: true,
  build_always_stale: true,
)
formats_sources += source_digest

formats_sources += files(
  'fnl-cache-key.c',
  'fnl-cache.c',
  'fnl-index.c',
)
