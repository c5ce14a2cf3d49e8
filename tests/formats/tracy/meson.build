test_tracy_dep = declare_dependency(
  link_with: static_library('fnl-test-tracy', 'fnl-test-tracy.c', dependencies: test_session_dep),
  include_directories: include_directories('.'),
  dependencies: test_session_dep,
)

test('tracy',
  executable('test-tracy', 'test-tracy-samples.c', 'test-tracy.c', dependencies: test_tracy_dep),
  kwargs: test_defaults,
)
