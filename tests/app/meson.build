# One program, since each starts an X server. A new file adds its function to test-app.c.
test_app = executable('test-app',
  files(
    'test-answers.c',
    'test-app.c',
    'test-big-traces.c',
    'test-frame-stats.c',
    'test-frames.c',
    'test-gpu-views.c',
    'test-leak-check.c',
    'test-live.c',
    'test-panels.c',
    'test-saving.c',
    'test-table-view.c',
    'test-timeline-view.c',
    'test-window.c',
  ),
  c_args: [
    '-DAPP_PATH="@0@"'.format(fenceline_app.full_path()),
    '-DSANITIZED=@0@'.format((get_option('b_sanitize') != 'none').to_int()),
  ],
  dependencies: [test_game_dep, test_gpu_scene_dep, test_session_dep, test_ui_dep, test_vulkan_dep],
)

test('app', test_app, depends: [test_game, test_vulkan_depends, fenceline_app, fenceline_demo, fenceline_layer],
     kwargs: test_defaults)
