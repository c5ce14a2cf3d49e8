subdir('scenarios')

vulkan_preload = has_opengl ? [opengl_preload, opengl_timing] : []
vulkan_preload_args = has_opengl ? [
  '-DPRELOAD_PATH="@0@"'.format(opengl_preload.full_path()),
  '-DOPENGL_TIMING_PATH="@0@"'.format(opengl_timing.full_path()),
] : []

test_vulkan = executable('test-vulkan',
  'checks.c',
  'main.c',
  'test-demo.c',
  'test-layer.c',
  'test-live.c',
  'test-modern.c',
  'test-parts.c',
  'test-programs.c',
  c_args: [vulkan_scenarios_args, vulkan_preload_args,
           '-DLAYER_PATH="@0@"'.format(fenceline_layer.full_path())],
  c_pch: gio_pch,
  dependencies: [live_dep, test_session_dep, test_vulkan_dep, vk_common_dep],
)
test('vulkan', test_vulkan,
     depends: [test_vulkan_depends, translations, vulkan_preload, vulkan_scenarios],
     kwargs: test_defaults)

# The layer's tests again, on what build-aux/install-current-vulkan installs. The sanitizers have
# seen the same code of ours in the test above.
if get_option('b_sanitize') == 'none'
  test('vulkan-current', find_program('env'),
    args: ['FENCELINE_TEST_VULKAN_PREFIX=' + meson.project_source_root() / '_build-vulkan', test_vulkan,
           '--run-prefix', '/layer'],
    depends: [test_vulkan_depends, vulkan_preload, vulkan_scenarios],
    kwargs: test_defaults,
  )
endif
