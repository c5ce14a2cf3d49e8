add_languages('cpp', native: false)

game_plugin = shared_module('game-plugin', 'game-plugin.c', dependencies: trace_dep)
game_options = {
  'sources': ['game.c', 'game-everything.c', 'game-mishaps.c'],
  'c_args': '-DPLUGIN_PATH="@0@"'.format(game_plugin.full_path()),
}
test_game = executable('game', dependencies: trace_dep, kwargs: game_options)
shared_game = executable('game-shared', dependencies: [trace_shared_dep, trace_deps],
                         kwargs: game_options)
cpp_game = executable('game-in-cpp', 'game-in-cpp.cpp', dependencies: trace_shared_dep)
disabled_game = executable('game-disabled', 'game-disabled.c', 'game-everything.c',
  c_args: ['-DFNL_TRACE_DISABLE', '-O0'],
  include_directories: trace_include,
  dependencies: threads_dep,
)

# Tests that use it pass `depends: test_game` to test().
test_game_dep = declare_dependency(
  link_with: static_library('fnl-test-game', 'fnl-test-game.c',
                            c_args: '-DGAME_PATH="@0@"'.format(test_game.full_path()),
                            dependencies: test_session_dep),
  include_directories: include_directories('.'),
  dependencies: test_session_dep,
)

test('trace',
  executable('test-trace', 'test-trace.c',
    c_args: [
      '-DCPP_GAME_PATH="@0@"'.format(cpp_game.full_path()),
      '-DDISABLED_GAME_PATH="@0@"'.format(disabled_game.full_path()),
      '-DSHARED_GAME_PATH="@0@"'.format(shared_game.full_path()),
    ],
    dependencies: test_game_dep,
  ),
  depends: [test_game, shared_game, cpp_game, disabled_game, game_plugin],
  kwargs: test_defaults,
)

test('trace-survival',
  executable('test-trace-survival', 'test-trace-survival.c',
    c_args: '-DSHARED_GAME_PATH="@0@"'.format(shared_game.full_path()),
    dependencies: test_game_dep,
  ),
  depends: [test_game, shared_game, game_plugin],
  kwargs: test_defaults,
)

extra_end_game = executable('game-extra-end', 'game-extra-end.c', dependencies: trace_dep)
test('trace-extra-end',
  executable('test-trace-extra-end', 'test-trace-extra-end.c',
    c_args: '-DEXTRA_END_GAME_PATH="@0@"'.format(extra_end_game.full_path()),
    dependencies: test_game_dep,
  ),
  depends: extra_end_game,
  kwargs: test_defaults,
)

test('trace-core',
  executable('test-trace-core', 'test-trace-core.c',
    include_directories: trace_private_include,
    dependencies: [trace_dep, trace_wire_dep, test_support_dep],
  ),
  kwargs: test_defaults,
)

test('trace-threads',
  executable('test-trace-threads', 'test-trace-threads.c', dependencies: [trace_wire_dep, trace_deps]),
  suite: 'threads',
  kwargs: test_defaults + {'protocol': 'exitcode'},
)

subdir('cpp')
subdir('gpu')

# This builds nothing that a sanitizer could watch.
if get_option('b_sanitize') == 'none'
  test('trace-headers', find_program('headers/check-headers'), args: meson.project_source_root(),
       kwargs: test_defaults)
endif
