formats_sources += files(
  'fnl-async-spans.c',
  'fnl-events.c',
  'fnl-flow-list.c',
  'fnl-name-table.c',
  'fnl-scope-list.c',
  'fnl-track-set.c',
)
