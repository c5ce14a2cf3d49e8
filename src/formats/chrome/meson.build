formats_sources += files(
  'fnl-chrome-event.c',
  'fnl-chrome-extension-records.c',
  'fnl-chrome-extension.c',
  'fnl-chrome-format.c',
  'fnl-chrome-import.c',
  'fnl-chrome-list.c',
)
