fiber_game_source = files('../../install/cmake/fiber-game.cpp')
fiber_game = executable('fiber-game', fiber_game_source, dependencies: [trace_dep, vulkan_dep],
                        override_options: 'cpp_std=c++11')
vulkan_game = executable('game-vulkan', 'game-vulkan.c', demo_gpu_sources,
                         include_directories: include_directories('../../../src/demo'),
                         dependencies: [trace_dep, demo_gpu_deps])
opengl_game = executable('game-opengl', 'game-opengl.c', dependencies: [trace_dep, dependency('egl')])

test('trace-gpu',
  executable('test-trace-gpu', 'test-trace-gpu.c',
    c_args: [
      '-DFIBER_GAME_PATH="@0@"'.format(fiber_game.full_path()),
      '-DFIBER_GAME_SOURCE="@0@"'.format(meson.project_source_root() / 'tests/install/cmake/fiber-game.cpp'),
      '-DVULKAN_GAME_PATH="@0@"'.format(vulkan_game.full_path()),
      '-DOPENGL_GAME_PATH="@0@"'.format(opengl_game.full_path()),
    ],
    dependencies: [test_game_dep, test_vulkan_dep],
  ),
  depends: [fiber_game, vulkan_game, opengl_game, test_vulkan_depends],
  kwargs: test_defaults,
)
