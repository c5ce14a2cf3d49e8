vulkan_scenarios = executable('vulkan-scenarios',
  'cost.c',
  'main.c',
  'queues.c',
  'recording.c',
  'secondaries.c',
  'stage.c',
  'submitting.c',
  shader_generator.process('idle.comp', 'point.vert'),
  dependencies: demo_gpu_dep,
)
vulkan_scenarios_args = '-DSCENARIOS_PATH="@0@"'.format(vulkan_scenarios.full_path())
