hanging_game = executable('hanging-game', 'hanging-game.c', dependencies: trace_dep)

test('frames',
  executable('test-frames',
    'test-frames.c',
    'test-hanging-games.c',
    'test-markers.c',
    'test-unfinished.c',
    c_args: [
      '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
      '-DHANGING_GAME_PATH="@0@"'.format(hanging_game.full_path()),
    ],
    dependencies: test_game_dep,
  ),
  depends: [fenceline_cli, hanging_game],
  kwargs: test_defaults,
)
