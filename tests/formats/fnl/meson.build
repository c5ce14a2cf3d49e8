test('fnl',
  executable('test-fnl',
    'test-chrome-round-trip.c',
    'test-fnl-export.c',
    'test-fnl-samples.c',
    'test-fnl-stream.c',
    'test-fnl.c',
    dependencies: test_game_dep,
  ),
  depends: test_game,
  kwargs: test_defaults,
)

test('fnl-threads', executable('test-fnl-threads', 'test-fnl-threads.c', dependencies: formats_dep),
     suite: 'threads', kwargs: test_defaults)
