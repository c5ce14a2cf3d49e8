test('utrace',
  executable('test-utrace',
    'test-utrace-samples.c',
    'test-utrace.c',
    dependencies: test_session_dep,
  ),
  kwargs: test_defaults,
)
