cpp_scenes = executable('scenes', 'scenes.cpp', dependencies: trace_shared_dep,
                        override_options: 'cpp_std=c++20')

test('trace-cpp',
  executable('test-trace-cpp', 'test-trace-cpp.c',
    c_args: '-DSCENES_PATH="@0@"'.format(cpp_scenes.full_path()),
    dependencies: test_game_dep,
  ),
  depends: cpp_scenes,
  suite: 'threads',
  kwargs: test_defaults,
)
