cli_sources = files(
  'fnl-cli-options.c',
  'fnl-cli.c',
  'main.c',
  'commands/fnl-command-cache.c',
  'commands/fnl-command-check.c',
  'commands/fnl-command-compare.c',
  'commands/fnl-command-convert.c',
  'commands/fnl-command-csv.c',
  'commands/fnl-command-explain.c',
  'commands/fnl-command-finding.c',
  'commands/fnl-command-frames.c',
  'commands/fnl-command-gpu.c',
  'commands/fnl-command-info.c',
  'commands/fnl-command-instances.c',
  'commands/fnl-command-limiter.c',
  'commands/fnl-command-locks.c',
  'commands/fnl-command-memory.c',
  'commands/fnl-command-notes.c',
  'commands/fnl-command-passes.c',
  'commands/fnl-command-record.c',
  'commands/fnl-command-render.c',
  'commands/fnl-command-source.c',
  'commands/fnl-command-stats.c',
  'commands/fnl-command-tasks.c',
  'commands/fnl-command-tree.c',
  'report/fnl-report-json.c',
  'report/fnl-report-text.c',
  'report/fnl-report.c',
)

cli_deps = [
  analysis_dep,
  formats_dep,
  live_dep,
  timeline_dep,
]

fenceline_cli = executable('fenceline-cli', cli_sources, dependencies: cli_deps, install: true)
