subdir('scenarios')

test_vulkan = executable('test-vulkan',
  'checks.c',
  'main.c',
  'test-demo.c',
  'test-layer.c',
  'test-live.c',
  'test-parts.c',
  'test-programs.c',
  c_args: vulkan_scenarios_args,
  dependencies: [live_dep, test_session_dep, test_vulkan_dep, vk_common_dep],
)
test('vulkan', test_vulkan, depends: [test_vulkan_depends, translations, vulkan_scenarios],
     kwargs: test_defaults)
