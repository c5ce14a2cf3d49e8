# One program, since each starts an X server. A new file adds its function to test-app.c.
test_app = executable('test-app',
  files(
    'document/test-document.c',
    'panels/test-digging.c',
    'panels/test-frame-panels.c',
    'test-app.c',
    'window/test-big-traces.c',
    'panels/test-frame-stats.c',
    'window/test-frames.c',
    'panels/test-gpu-panels.c',
    'test-leak-check.c',
    'live/test-live.c',
    'panels/test-panels.c',
    'panels/test-samples.c',
    'window/test-saving.c',
    'widgets/test-table-view.c',
    'timeline/test-following-waits.c',
    'timeline/test-steady-view.c',
    'timeline/test-timeline-view.c',
    'window/test-window.c',
  ),
  c_args: [
    '-DAPP_PATH="@0@"'.format(fenceline_app.full_path()),
    '-DSANITIZED=@0@'.format((get_option('b_sanitize') != 'none').to_int()),
  ],
  c_pch: gtk_pch,
  dependencies: [mock_tracy_dep, test_game_dep, test_session_dep, test_ui_dep, test_vulkan_dep],
)

# The longest test starts first.
test('app', test_app, depends: [test_game, test_vulkan_depends, fenceline_app, fenceline_demo, fenceline_layer, fenceline_sampler],
     priority: 1, kwargs: window_test_defaults)

test('app-includes', executable('test-includes', 'test-includes.c', dependencies: test_support_dep),
     kwargs: test_defaults)
