# The programs are built as a shipped game is, whatever the options of the build.
shipped_options = ['b_sanitize=none', 'optimization=2', 'debug=true']
planted_game = executable('planted-game', 'planted-game.cpp',
  cpp_args: ['-fomit-frame-pointer', '-Wno-missing-field-initializers'],
  dependencies: [threads_dep, vulkan_dep],
  override_options: shipped_options,
)

# For tests that use support/fnl-test-sampling.h; they depend on test_sampling_depends.
test_sampling_depends = [fenceline_cli, fenceline_sampler, planted_game, test_vulkan_depends]
test_sampling_dep = declare_dependency(
  link_with: static_library('fnl-test-sampling', test_sampling_sources,
    c_args: [
      '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
      '-DPLANTED_GAME_PATH="@0@"'.format(planted_game.full_path()),
    ],
    dependencies: test_vulkan_dep,
  ),
  dependencies: test_vulkan_dep,
)

sampled_plugins = []
foreach name : ['first', 'second']
  sampled_plugins += shared_module(name + '-plugin', 'sampled-plugin.c',
    c_args: '-DWORK=@0@_work'.format(name),
    override_options: shipped_options,
  )
endforeach

# The lazy binder would not fit on the stack that the program fills.
sampled_program = executable('sampled-program', 'sampled-program.c',
  c_args: [
    '-fomit-frame-pointer',
    '-DFIRST_PLUGIN_PATH="@0@"'.format(sampled_plugins[0].full_path()),
    '-DSECOND_PLUGIN_PATH="@0@"'.format(sampled_plugins[1].full_path()),
  ],
  link_args: '-Wl,-z,now',
  dependencies: trace_deps,
  override_options: shipped_options,
)
sampled_program_args = ['-DSAMPLED_PROGRAM_PATH="@0@"'.format(sampled_program.full_path())]

static_program = executable('static-program', 'static-program.c',
  link_args: '-static',
  override_options: shipped_options,
)

test('sampling',
  executable('test-sampling',
    '../live-support.c',
    'sampling-support.c',
    'test-sampling-games.c',
    'test-sampling-programs.c',
    'test-sampling.c',
    'test-tick-weights.c',
    c_args: [
      sampled_program_args,
      '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
      '-DSTATIC_PROGRAM_PATH="@0@"'.format(static_program.full_path()),
    ],
    dependencies: [test_flight_dep, test_game_dep, test_sampling_dep],
  ),
  depends: [sampled_plugins, sampled_program, static_program, test_game, test_sampling_depends],
  kwargs: test_defaults,
)

# It defines the functions of fnl-perf-rings.h itself.
test('perf-capture',
  executable('test-perf-capture', 'test-perf-capture.c', dependencies: test_flight_dep),
  kwargs: test_defaults,
)
