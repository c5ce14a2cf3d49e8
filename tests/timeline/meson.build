test_timeline = executable('test-timeline',
  files(
    'test-timeline.c',
    'layout/test-boxes.c',
    'paint/test-paint.c',
    'paint/test-render.c',
    'state/test-state.c',
    'strips/test-sample-chart.c',
  ),
  c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
  dependencies: [timeline_dep, test_session_dep],
)

test('timeline', test_timeline, depends: fenceline_cli, kwargs: test_defaults)
