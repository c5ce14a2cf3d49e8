formats_sources += files(
  'fnl-export-chrome-records.c',
  'fnl-export-chrome.c',
  'fnl-export-frame.c',
  'fnl-export-native-records.c',
  'fnl-export-native.c',
  'fnl-export.c',
)
