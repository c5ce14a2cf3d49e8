test_flight_deps = [live_dep, test_session_dep]
test_flight_dep = declare_dependency(
  link_with: static_library('fnl-test-flight', 'fnl-test-flight.c', 'fnl-test-flight-fnl.c',
                            'fnl-test-flight-unreal.c', dependencies: test_flight_deps),
  include_directories: include_directories('.'),
  dependencies: test_flight_deps,
)

test('live',
  executable('test-live',
    'live-support.c',
    'test-live-commands.c',
    'test-live-flight.c',
    'test-live-instruments.c',
    'test-live-launchers.c',
    'test-live-protocols.c',
    'test-live-unreal.c',
    'test-live.c',
    c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
    dependencies: [test_flight_dep, test_game_dep, test_vulkan_dep],
  ),
  depends: [fenceline_cli, fenceline_demo, fenceline_layer, fenceline_sampler, game_plugin, test_game],
  kwargs: test_defaults,
)

churning_game = executable('churning-game', 'churning-game.c', dependencies: trace_dep)
churning_game_args = [
  '-DCHURNING_GAME_PATH="@0@"'.format(churning_game.full_path()),
  '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
]

test('flight',
  executable('test-flight', 'test-flight-exact.c', 'test-flight-flat.c', 'test-flight.c',
             dependencies: [test_flight_dep, test_game_dep, timeline_dep]),
  kwargs: test_defaults,
)

test('live-churn',
  executable('test-live-churn', 'live-support.c', 'test-live-churn.c', c_args: churning_game_args,
             dependencies: [test_flight_dep, test_game_dep]),
  depends: [churning_game, test_game],
  kwargs: test_defaults,
)

subdir('tracy')
subdir('sampling')
