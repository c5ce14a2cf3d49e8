vulkan_dep = dependency('vulkan', version: '>= 1.3')
vulkan_headers_dep = vulkan_dep.partial_dependency(compile_args: true, includes: true)

# What the layer shares with the demo and the tests.
vk_common_deps = [config_dep, trace_dep.partial_dependency(includes: true), vulkan_headers_dep]
vk_common_dep = declare_dependency(
  link_with: static_library('fnl-vk-common',
    'fnl-vk-chain-edit.c',
    'fnl-vk-clock.c',
    'fnl-vk-containers.c',
    'fnl-vk-ring.c',
    'fnl-vk-usage.c',
    dependencies: vk_common_deps,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: include_directories('.'),
  dependencies: vk_common_deps,
)

layer_sources = files(
  'fnl-vk-batch.c',
  'fnl-vk-begin.c',
  'fnl-vk-collector.c',
  'fnl-vk-command-pools.c',
  'fnl-vk-commands.c',
  'fnl-vk-device.c',
  'fnl-vk-entry.c',
  'fnl-vk-execution.c',
  'fnl-vk-features.c',
  'fnl-vk-memory.c',
  'fnl-vk-names.c',
  'fnl-vk-notes.c',
  'fnl-vk-objects.c',
  'fnl-vk-passes.c',
  'fnl-vk-pipelines.c',
  'fnl-vk-present.c',
  'fnl-vk-problems.c',
  'fnl-vk-queries.c',
  'fnl-vk-queue.c',
  'fnl-vk-quirks.c',
  'fnl-vk-recording.c',
  'fnl-vk-registry.c',
  'fnl-vk-replay.c',
  'fnl-vk-report.c',
  'fnl-vk-resources.c',
  'fnl-vk-secondaries.c',
  'fnl-vk-snapshot.c',
  'fnl-vk-submit.c',
  'fnl-vk-sync.c',
  'fnl-vk-work.c',
  'fnl-vk-wrap.c',
)

# It is loaded into other people's programs: it needs only libc, exports one symbol, and stays
# loaded when the last instance goes, as its threads and exit handlers may not have.
fenceline_layer = shared_module('VkLayer_fenceline', layer_sources,
  dependencies: [trace_dep, vk_common_dep],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'],
  install: true,
  install_dir: get_option('libdir') / 'fenceline',
)

# A 32-bit build goes beside the 64-bit one, and needs a name of its own.
layer_suffix = cc.sizeof('void *') == 4 ? '_32' : ''
layer_manifest_name = 'VkLayer_fenceline@0@.json'.format(layer_suffix)
layer_manifest_template = files('manifest.json.in')

# The loader takes a relative path from the manifest's folder, so the prefix can be moved.
layer_library = get_option('libdir') / 'fenceline/libVkLayer_fenceline.so'
if get_option('datadir') == 'share'
  layer_library = '../../..' / layer_library
else
  layer_library = get_option('prefix') / layer_library
endif

configure_file(
  input: layer_manifest_template,
  output: layer_manifest_name,
  configuration: {'LIBRARY': layer_library, 'SUFFIX': layer_suffix},
  install_dir: get_option('datadir') / 'vulkan/implicit_layer.d',
)

subdir('implicit_layer.d')
