# An index is good only for the code that wrote it: a reader that has changed may make another
# session of the same trace.
formats_sources += custom_target('fnl-source-digest.h',
  input: base_sources + model_sources + formats_sources,
  output: 'fnl-source-digest.h',
  command: [find_program('digest-sources'), '@INPUT@'],
  capture: true,
)

formats_sources += files(
  'fnl-cache-key.c',
  'fnl-cache.c',
  'fnl-index.c',
)
