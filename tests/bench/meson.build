# For benchmarks on the generated game trace. Those that call fnl_bench_run_load() pass
# `depends: load_trace` to benchmark().
bench_game_dep = declare_dependency(
  link_with: static_library('fnl-bench-game', 'fnl-bench-game.c',
                            c_args: '-DBENCH_BUILD_DIR="@0@"'.format(meson.current_build_dir()),
                            dependencies: test_session_dep),
  include_directories: include_directories('.'),
  dependencies: test_session_dep,
)
load_trace = executable('load-trace', 'load-trace.c', dependencies: formats_dep)

benchmark('json',
  executable('bench-json', 'bench-json.c',
             c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
             dependencies: bench_game_dep),
  depends: [fenceline_cli, load_trace],
  kwargs: benchmark_defaults,
)

benchmark('perfetto', executable('bench-perfetto', 'bench-perfetto.c', dependencies: bench_game_dep),
          depends: load_trace, kwargs: benchmark_defaults)
benchmark('analysis',
          executable('bench-analysis', 'bench-analysis.c', dependencies: [analysis_dep, bench_game_dep]),
          kwargs: benchmark_defaults)


benchmark('loops', executable('bench-loops', 'bench-loops.c', dependencies: test_session_dep),
          kwargs: benchmark_defaults)

benchmark('layer', executable('bench-layer', 'bench-layer.c', c_args: vulkan_scenarios_args,
                              dependencies: [formats_dep, test_vulkan_dep]),
          depends: [test_vulkan_depends, vulkan_scenarios], kwargs: benchmark_defaults)

if has_opengl
  benchmark('opengl', executable('bench-opengl', 'bench-opengl.c', c_args: gl_programs_args,
                                 dependencies: [formats_dep, test_support_dep]),
            depends: [gl_game, opengl_preload, opengl_timing], kwargs: benchmark_defaults)
endif

benchmark('gpu-memory',
  executable('bench-gpu-memory', 'bench-gpu-memory.c',
             dependencies: [test_session_dep, timeline_dep]),
  kwargs: benchmark_defaults,
)

benchmark('fnl',
  executable('bench-fnl', 'bench-fnl.c',
             c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
             dependencies: bench_game_dep),
  depends: [fenceline_cli, load_trace],
  kwargs: benchmark_defaults,
)

benchmark('tracy',
  executable('bench-tracy', 'bench-tracy.c',
             c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
             dependencies: [bench_game_dep, mock_tracy_dep]),
  depends: fenceline_cli,
  kwargs: benchmark_defaults,
)

benchmark('growth',
  executable('bench-growth', 'bench-growth.c',
             c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
             dependencies: bench_game_dep),
  depends: fenceline_cli,
  kwargs: benchmark_defaults,
)

benchmark('kinds',
  executable('bench-kinds', 'bench-kinds.c', 'fnl-bench-kinds.c',
             c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
             dependencies: bench_game_dep),
  depends: fenceline_cli,
  kwargs: benchmark_defaults,
)

benchmark('trace',
  executable('bench-trace', 'bench-trace.c', 'bench-trace-scopes.cpp',
             include_directories: trace_private_include,
             dependencies: [bench_game_dep, live_dep, test_game_dep]),
  depends: test_game,
  kwargs: benchmark_defaults,
)

benchmark('flight',
  executable('bench-flight', 'bench-flight.c', c_args: churning_game_args, dependencies: bench_game_dep),
  depends: [churning_game, fenceline_cli],
  kwargs: benchmark_defaults,
)

benchmark('live-window',
  executable('bench-live-window', 'bench-live-window.c', dependencies: [test_game_dep, test_ui_dep]),
  depends: test_game,
  kwargs: benchmark_defaults,
)

foreach name : ['frame-log', 'utrace']
  benchmark(name, executable('bench-' + name, 'bench-@0@.c'.format(name), dependencies: bench_game_dep),
            depends: load_trace, kwargs: benchmark_defaults)
endforeach

bench_paint_dep = declare_dependency(
  link_with: static_library('fnl-bench-paint', 'fnl-bench-paint.c',
                            dependencies: [timeline_dep, test_support_dep]),
  dependencies: [timeline_dep, bench_game_dep],
)
benchmark('timeline', executable('bench-timeline', 'bench-timeline.c',
                                 dependencies: [bench_paint_dep, test_session_dep]),
          kwargs: benchmark_defaults)

benchmark('window', executable('bench-window', 'bench-window.c', dependencies: [bench_game_dep, test_ui_dep]),
          kwargs: benchmark_defaults)

benchmark('billion',
  executable('bench-billion', 'bench-billion.c', 'fnl-bench-answers.c',
             c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
             dependencies: bench_paint_dep),
  depends: fenceline_cli,
  kwargs: benchmark_defaults,
)

if has_tracees
  benchmark('unwind', executable('bench-unwind', 'bench-unwind.c', dependencies: test_tracee_dep),
            depends: tracee_targets, kwargs: benchmark_defaults)
endif

benchmark('sampling',
  executable('bench-sampling', 'bench-sampling.c',
             c_args: [sampled_program_args, '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path())],
             dependencies: [test_game_dep, test_sampling_dep]),
  depends: [sampled_program, test_sampling_depends],
  kwargs: benchmark_defaults,
)
