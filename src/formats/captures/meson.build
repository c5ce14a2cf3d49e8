formats_sources += files(
  'fnl-capframex-sensors.c',
  'fnl-capframex.c',
  'fnl-capture.c',
  'fnl-memory-save.c',
  'fnl-o3de-memory.c',
  'fnl-o3de-profile.c',
  'fnl-o3de-regions.c',
  'fnl-vma-pools.c',
  'fnl-vma.c',
)
