mock_tracy_deps = [live_dep, test_tracy_dep]
mock_tracy_dep = declare_dependency(
  link_with: static_library('fnl-mock-tracy', 'fnl-mock-tracy.c', dependencies: mock_tracy_deps),
  include_directories: include_directories('.'),
  dependencies: mock_tracy_deps,
)

test('live-tracy',
  executable('test-live-tracy', '../live-support.c', 'test-live-tracy.c',
    c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
    include_directories: include_directories('..'),
    dependencies: [mock_tracy_dep, test_game_dep],
  ),
  depends: fenceline_cli,
  kwargs: test_defaults,
)
