# The window's tests and the benchmark use the same scenes.
test_gpu_scene_dep = declare_dependency(
  link_with: static_library('fnl-gpu-scene', 'gpu-scene.c', dependencies: model_dep),
  include_directories: include_directories('.'),
)

test('gpu-views',
  executable('test-gpu-views',
    files('main.c', 'test-commands.c', 'test-memory.c', 'test-passes.c'),
    c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
    dependencies: [test_gpu_scene_dep, test_session_dep, timeline_dep],
  ),
  depends: fenceline_cli,
  kwargs: test_defaults,
)
