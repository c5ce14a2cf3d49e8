formats_sources += files(
  'fnl-json-cursor.c',
  'fnl-json-number.c',
  'fnl-json-scan.c',
  'fnl-json-stream.c',
  'fnl-json-text.c',
  'fnl-json-writer.c',
)
