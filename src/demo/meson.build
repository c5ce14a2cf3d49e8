glslc = find_program('glslc')

# Turns NAME.STAGE into NAME.STAGE.inc, a C initializer with its SPIR-V.
shader_generator = generator(glslc,
  arguments: ['-O', '-mfmt=c', '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
  depfile: '@PLAINNAME@.d',
  output: '@PLAINNAME@.inc',
)

demo_shaders = shader_generator.process(
  'shaders/bloom.frag',
  'shaders/box.frag',
  'shaders/box.vert',
  'shaders/fireflies.comp',
  'shaders/firefly.frag',
  'shaders/firefly.vert',
  'shaders/screen.vert',
  'shaders/shadow.vert',
  'shaders/sky.frag',
  'shaders/tonemap.frag',
)

# The Vulkan groundwork. The layer's tests build on it too, as games without the trace library.
demo_gpu_sources = files('demo-util.c', 'gpu/demo-gpu-commands.c', 'gpu/demo-gpu.c')
demo_gpu_deps = [config_dep, vk_common_dep, vulkan_dep]
demo_gpu_dep = declare_dependency(
  link_with: static_library('demo-gpu', demo_gpu_sources, c_args: '-DFNL_TRACE_DISABLE',
                            dependencies: demo_gpu_deps),
  include_directories: include_directories('.'),
  dependencies: demo_gpu_deps,
)

demo_sources = files(
  'demo-options.c',
  'main.c',
  'gpu/demo-image.c',
  'gpu/demo-memory.c',
  'gpu/demo-window.c',
  'renderer/demo-passes.c',
  'renderer/demo-pipelines.c',
  'renderer/demo-renderer.c',
  'renderer/demo-resources.c',
  'renderer/demo-screenshot.c',
  'renderer/demo-streaming.c',
  'threads/demo-jobs.c',
  'threads/demo-thread.c',
  'world/demo-animals.c',
  'world/demo-meadow.c',
  'world/demo-world.c',
)

fenceline_demo = executable('fenceline-demo', demo_sources, demo_gpu_sources, demo_shaders,
  dependencies: [demo_gpu_deps, trace_dep, dependency('xcb'), math_dep],
  install: true,
)
