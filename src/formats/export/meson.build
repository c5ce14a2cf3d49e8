formats_sources += files(
  'fnl-export-chrome.c',
  'fnl-export-native-records.c',
  'fnl-export-native.c',
  'fnl-export.c',
)
