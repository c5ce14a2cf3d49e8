test_timeline = executable('test-timeline',
  files(
    'test-timeline.c',
    'test-boxes.c',
    'test-paint.c',
    'test-state.c',
  ),
  dependencies: [timeline_dep, test_session_dep],
)

test('timeline', test_timeline, kwargs: test_defaults)
