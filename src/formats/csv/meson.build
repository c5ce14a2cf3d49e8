formats_sources += files(
  'fnl-csv-number.c',
  'fnl-csv-row.c',
  'fnl-csv.c',
  'fnl-frame-generation.c',
  'fnl-frame-log.c',
  'fnl-mangohud.c',
  'fnl-o3de-memory-csv.c',
  'fnl-presentmon-chains.c',
  'fnl-presentmon.c',
  'fnl-presents.c',
  'fnl-unreal-csv.c',
  'fnl-wrapped-values.c',
)
