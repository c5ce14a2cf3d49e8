subdir('cache')
subdir('fnl')
subdir('tracy')
subdir('unreal')

test('formats',
  executable('test-formats',
    'main.c',
    'readers.c',
    'test-capture-samples.c',
    'test-decoder.c',
    'test-formats.c',
    'test-load.c',
    'chrome/test-chrome-samples.c',
    'chrome/test-chrome.c',
    'frame-logs/test-capframex.c',
    'frame-logs/test-csv-readers.c',
    'frame-logs/test-csv-samples.c',
    'frame-logs/test-frame-generation.c',
    'o3de/test-o3de.c',
    'perfetto/test-frame-timeline.c',
    'perfetto/test-perfetto-samples.c',
    'perfetto/test-perfetto.c',
    'syntax/test-csv-forms.c',
    'syntax/test-json.c',
    'vma/test-vma.c',
    c_pch: gio_pch,
    dependencies: test_session_dep,
  ),
  kwargs: test_defaults,
)
