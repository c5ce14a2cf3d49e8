test_model = executable('test-model',
  files(
    'test-model.c',
    'build/test-nesting.c',
    'test-packing.c',
    'test-parts.c',
    'spans/test-row.c',
  ),
  c_pch: gio_pch,
  dependencies: [model_dep, test_support_dep],
)

test('model', test_model, kwargs: test_defaults)

subdir('frames')
