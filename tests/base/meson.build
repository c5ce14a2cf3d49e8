test_base = executable('test-base',
  files(
    'test-base.c',
    'test-containers.c',
    'test-output.c',
    'test-packed-array.c',
    'test-text.c',
  ),
  dependencies: [base_dep, test_support_dep],
)

test('base', test_base, kwargs: test_defaults)
