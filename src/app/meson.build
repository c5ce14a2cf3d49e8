gtk_dep = dependency('gtk4', version: '>= 4.8', include_type: 'system')
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2', include_type: 'system')

app_sources = files(
  'fnl-application.c',
  'fnl-file-dialog.c',
  'fnl-file-names.c',
  'fnl-loader.c',
  'fnl-notice.c',
  'fnl-settings.c',
  'fnl-tick-rate-dialog.c',
  'fnl-welcome-page.c',
  'fnl-window-actions.c',
  'fnl-window-cache.c',
  'fnl-window-export.c',
  'fnl-window-files.c',
  'fnl-window-frames.c',
  'fnl-window-save.c',
  'fnl-window.c',
  'fnl-worker.c',
  'fnl-workspace.c',
  'gpu/fnl-heap-pies.c',
  'gpu/fnl-memory-panel.c',
  'gpu/fnl-pass-panel.c',
  'gpu/fnl-pass-strip.c',
  'gpu/fnl-passes-panel.c',
  'gpu/fnl-pipeline-panel.c',
  'gpu/fnl-snapshot-picker.c',
  'gpu/fnl-treemap-view.c',
  'live/fnl-attach-dialog.c',
  'live/fnl-dialog.c',
  'live/fnl-flight-dialog.c',
  'live/fnl-launch-dialog.c',
  'live/fnl-live-bar.c',
  'live/fnl-window-live.c',
  'live/fnl-window-recovery.c',
  'panels/fnl-bottleneck-panel.c',
  'panels/fnl-calls-panel.c',
  'panels/fnl-compare-panel.c',
  'panels/fnl-counters-panel.c',
  'panels/fnl-explain-panel.c',
  'panels/fnl-facts-table.c',
  'panels/fnl-frame-stats-panel.c',
  'panels/fnl-frame-times-panel.c',
  'panels/fnl-findings-link.c',
  'panels/fnl-histogram-panel.c',
  'panels/fnl-histogram-view.c',
  'panels/fnl-hitches-panel.c',
  'panels/fnl-idle-panel.c',
  'panels/fnl-limiter-panel.c',
  'panels/fnl-log-panel.c',
  'panels/fnl-panel-dock.c',
  'panels/fnl-panel-list.c',
  'panels/fnl-panel.c',
  'panels/fnl-problems-panel.c',
  'panels/fnl-selection-panel.c',
  'panels/fnl-stat-plots.c',
  'panels/fnl-stat-saver.c',
  'panels/fnl-tasks-panel.c',
  'panels/fnl-timer-cells.c',
  'panels/fnl-timer-plots.c',
  'panels/fnl-timers-panel.c',
  'panels/fnl-wait-button.c',
  'table/fnl-table-actions.c',
  'table/fnl-table-columns.c',
  'table/fnl-table-header.c',
  'table/fnl-table-model.c',
  'table/fnl-table-order.c',
  'table/fnl-table-row.c',
  'table/fnl-table-rows.c',
  'table/fnl-table-view.c',
  'timeline/fnl-arrow-switches.c',
  'timeline/fnl-frame-bars-area.c',
  'timeline/fnl-painting.c',
  'timeline/fnl-scrolling.c',
  'timeline/fnl-timeline-view-actions.c',
  'timeline/fnl-timeline-view.c',
  'timeline/fnl-track-area-keys.c',
  'timeline/fnl-track-area-pointer.c',
  'timeline/fnl-track-area.c',
  'timeline/fnl-track-list.c',
)

app_includes = include_directories('.', 'gpu', 'live', 'panels', 'table', 'timeline')

# What newer versions deprecate is still the only way on the oldest that is supported.
app_args = [
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DFNL_UI_PATH="/org/fenceline/Fenceline/"',
]

app_deps = [analysis_dep, formats_dep, live_dep, timeline_dep, adwaita_dep, gtk_dep]

# Beside the program, where it looks first, so that it runs without being installed.
app_schemas = custom_target(
  input: schema_file,
  output: 'gschemas.compiled',
  command: [find_program('glib-compile-schemas'), '--strict', '--targetdir', '@OUTDIR@',
            meson.project_source_root() / 'data'],
)

app_dep = declare_dependency(
  link_with: static_library('fnl-app', app_sources, ui_resources, c_args: app_args,
                            include_directories: app_includes, dependencies: app_deps),
  sources: app_schemas,
  compile_args: app_args,
  include_directories: app_includes,
  dependencies: app_deps,
)

fenceline_app = executable('fenceline', 'main.c', dependencies: app_dep, install: true)
