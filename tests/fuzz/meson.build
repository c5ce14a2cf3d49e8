fuzz_deps = [live_dep, symbols_dep, timeline_dep, test_session_dep]
fuzz_targets = static_library('fnl-fuzz-targets', 'game-socket.c', 'targets.c', 'unwinder.c', 'uses.c',
  include_directories: trace_private_include,
  dependencies: fuzz_deps,
)

test('fuzz-replay',
  executable('test-replay', 'test-replay.c', link_with: fuzz_targets, dependencies: fuzz_deps),
  kwargs: test_defaults,
)

# Every build knows these sources, so that they are linted; only build-aux/fuzz links them.
executable('fuzz', 'fuzz.c', 'mutators.c',
  link_with: fuzz_targets,
  link_args: '-fsanitize=fuzzer',
  dependencies: fuzz_deps,
  build_by_default: false,
)
