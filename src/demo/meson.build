subdir('shaders')

# The Vulkan groundwork, which the layer's tests build on too.
demo_gpu_deps = [
  config_dep,
  vk_common_dep,
  vulkan_dep,
]
demo_gpu_dep = declare_dependency(
  link_with: static_library('demo-gpu', 'demo-commands.c', 'demo-gpu.c', 'demo-util.c',
                            dependencies: demo_gpu_deps),
  include_directories: include_directories('.'),
  dependencies: demo_gpu_deps,
)

demo_sources = files(
  'demo-animals.c',
  'demo-image.c',
  'demo-jobs.c',
  'demo-meadow.c',
  'demo-memory.c',
  'demo-options.c',
  'demo-passes.c',
  'demo-pipelines.c',
  'demo-profiler-report.c',
  'demo-profiler.c',
  'demo-renderer.c',
  'demo-resources.c',
  'demo-screenshot.c',
  'demo-streaming.c',
  'demo-thread.c',
  'demo-window.c',
  'demo-world.c',
  'main.c',
)

fenceline_demo = executable('fenceline-demo', demo_sources, demo_shaders,
  dependencies: [demo_gpu_dep, trace_dep, dependency('xcb'), math_dep],
  install: true,
)
