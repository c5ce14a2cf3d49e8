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

# It loads a library that was built without the sanitizers, and crashes on purpose.
tracy_game = executable('tracy-game', 'tracy-game.c', dependencies: dependency('dl'),
                        override_options: 'b_sanitize=none')

# This one loads the Vulkan layer, and so needs the sanitizers that the layer has.
tracy_vulkan_game = executable('tracy-vulkan-game', 'tracy-game.c', c_args: '-DWITH_VULKAN',
                               dependencies: [dependency('dl'), dependency('vulkan')])

test('real-tracy',
  executable('test-real-tracy', '../live-support.c', 'test-real-tracy.c',
    c_args: [
      '-DTRACY_GAME_PATH="@0@"'.format(tracy_game.full_path()),
      '-DTRACY_VULKAN_GAME_PATH="@0@"'.format(tracy_vulkan_game.full_path()),
      '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
      '-DTRACY_CLIENTS_DIR="@0@"'.format(meson.project_source_root() / '_build-tracy-clients'),
    ],
    include_directories: include_directories('..'),
    dependencies: [live_dep, test_game_dep, test_vulkan_dep],
  ),
  depends: [fenceline_cli, test_vulkan_depends, tracy_game, tracy_vulkan_game],
  kwargs: test_defaults,
)
