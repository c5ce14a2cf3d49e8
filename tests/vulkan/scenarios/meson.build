mesh_shader = custom_target(input: 'empty.mesh', output: 'empty.mesh.inc',
  command: [glslc, '--target-env=vulkan1.3', '-mfmt=c', '-o', '@OUTPUT@', '@INPUT@'],
)

vulkan_scenarios = executable('vulkan-scenarios',
  'cost.c',
  'current.c',
  'future.c',
  'main.c',
  'proton.c',
  'queues.c',
  'recording.c',
  'secondaries.c',
  'stage.c',
  'submitting.c',
  shader_generator.process('idle.comp', 'point.vert'),
  mesh_shader,
  dependencies: demo_gpu_dep,
)
vulkan_scenarios_args = '-DSCENARIOS_PATH="@0@"'.format(vulkan_scenarios.full_path())
