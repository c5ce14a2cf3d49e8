formats_sources += files(
  'fnl-chrome-event.c',
  'fnl-chrome-format.c',
  'fnl-chrome-import.c',
  'fnl-chrome-list.c',
)
