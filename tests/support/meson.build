json_glib_dep = dependency('json-glib-1.0')

test_support_deps = [config_dep, gio_dep, json_glib_dep, math_dep]
test_support_dep = declare_dependency(
  link_with: static_library('fnl-test-support', 'fnl-bench.c', 'fnl-test.c', 'fnl-test-display.c',
                            dependencies: test_support_deps),
  include_directories: include_directories('.'),
  dependencies: test_support_deps,
)

# The same, and the helpers that need the readers.
test_session_deps = [test_support_dep, analysis_dep, formats_dep]
test_session_dep = declare_dependency(
  link_with: static_library('fnl-test-session', 'fnl-test-dump.c', 'fnl-test-protobuf.c',
                            'fnl-test-cache.c', 'fnl-test-gpu-scene.c', 'fnl-test-sheet.c',
                            'fnl-test-recording.c', 'fnl-sampled-trace.c', 'fnl-sampled-scene.c',
                            'fnl-test-scene.c', 'fnl-test-session.c',
                            'fnl-test-table.c', 'fnl-test-utrace.c',
                            c_pch: gio_pch,
                            dependencies: test_session_deps),
  dependencies: test_session_deps,
)

# For tests that run the demo or another Vulkan program; they depend on test_vulkan_depends.
subdir('layers')
test_vulkan_depends = [fenceline_demo, fenceline_layer, test_layers]
test_vulkan_dep = declare_dependency(
  link_with: static_library('fnl-test-vulkan', 'fnl-test-vulkan.c',
    c_args: [
      '-DDEMO_PATH="@0@"'.format(fenceline_demo.full_path()),
      '-DLAYER_DATA_DIR="@0@"'.format(layer_data_dir),
      '-DTEST_LAYERS_DIR="@0@"'.format(test_layers_dir),
    ],
    dependencies: test_support_dep,
  ),
  dependencies: test_support_dep,
)

# Built in tests/live/sampling, with the game that it records.
test_sampling_sources = files('fnl-test-sampling.c')

# For end-to-end tests of the window: see fnl-ui.h.
test_ui_deps = [
  test_session_dep,
  app_dep,
  dependency('cairo-xlib'),
  dependency('gtk4-x11', include_type: 'system'),
]
test_ui_dep = declare_dependency(
  link_with: static_library('fnl-test-ui',
    files('fnl-ui.c', 'fnl-ui-input.c', 'fnl-ui-leaks.c', 'fnl-ui-widgets.c'),
    c_args: '-DFNL_SCHEMA_DIR="@0@"'.format(meson.project_build_root() / 'src/app'),
    c_pch: gtk_pch,
    dependencies: test_ui_deps,
  ),
  dependencies: test_ui_deps,
)
