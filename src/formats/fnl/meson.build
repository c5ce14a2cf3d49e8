formats_sources += files(
  'fnl-framer.c',
  'fnl-native-definitions.c',
  'fnl-native-events.c',
  'fnl-native-forget.c',
  'fnl-native-gpu.c',
  'fnl-native-memory.c',
  'fnl-native-ordered.c',
  'fnl-native-problems.c',
  'fnl-native-reader.c',
  'fnl-native-scopes.c',
  'fnl-renumbering.c',
)
