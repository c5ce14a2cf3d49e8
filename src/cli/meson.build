cli_sources = files(
  'fnl-cli-files.c',
  'fnl-cli-options.c',
  'fnl-cli-picture.c',
  'fnl-cli.c',
  'fnl-command-cache.c',
  'fnl-command-check.c',
  'fnl-command-compare.c',
  'fnl-command-convert.c',
  'fnl-command-csv.c',
  'fnl-command-explain.c',
  'fnl-command-frames.c',
  'fnl-command-gpu.c',
  'fnl-command-info.c',
  'fnl-command-limiter.c',
  'fnl-command-memory.c',
  'fnl-command-passes.c',
  'fnl-command-record.c',
  'fnl-command-render.c',
  'fnl-command-stats.c',
  'fnl-command-tasks.c',
  'fnl-report-json.c',
  'fnl-report-text.c',
  'fnl-report.c',
  'main.c',
)

cli_deps = [
  analysis_dep,
  formats_dep,
  live_dep,
  timeline_dep,
]

fenceline_cli = executable('fenceline-cli', cli_sources, dependencies: cli_deps, install: true)
