vulkan_dep = dependency('vulkan', version: '>= 1.3')
vulkan_headers_dep = vulkan_dep.partial_dependency(compile_args: true, includes: true)

# What the layer shares with the demo and the tests.
vk_common_deps = [config_dep, trace_dep.partial_dependency(includes: true), vulkan_headers_dep]
vk_common_dep = declare_dependency(
  link_with: static_library('fnl-vk-common',
    'common/fnl-vk-chain-edit.c',
    'common/fnl-vk-clock.c',
    'common/fnl-vk-containers.c',
    'memory/fnl-vk-usage.c',
    'results/fnl-vk-ring.c',
    dependencies: vk_common_deps,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: include_directories('.'),
  dependencies: vk_common_deps,
)

layer_sources = files(
  'fnl-vk-aliases.c',
  'fnl-vk-device.c',
  'fnl-vk-entry.c',
  'fnl-vk-features.c',
  'fnl-vk-names.c',
  'fnl-vk-objects.c',
  'fnl-vk-pipelines.c',
  'fnl-vk-problems.c',
  'fnl-vk-quirks.c',
  'fnl-vk-registry.c',
  'commands/fnl-vk-begin.c',
  'commands/fnl-vk-command-log.c',
  'commands/fnl-vk-command-pools.c',
  'commands/fnl-vk-commands.c',
  'commands/fnl-vk-game-queries.c',
  'commands/fnl-vk-passes.c',
  'commands/fnl-vk-queries.c',
  'commands/fnl-vk-secondaries.c',
  'commands/fnl-vk-unknown.c',
  'commands/fnl-vk-work.c',
  'memory/fnl-vk-memory.c',
  'memory/fnl-vk-resources.c',
  'memory/fnl-vk-snapshot.c',
  'results/fnl-vk-collector.c',
  'results/fnl-vk-pass-builder.c',
  'results/fnl-vk-report.c',
  'submit/fnl-vk-batch-brackets.c',
  'submit/fnl-vk-batch.c',
  'submit/fnl-vk-execution.c',
  'submit/fnl-vk-present.c',
  'submit/fnl-vk-queue.c',
  'submit/fnl-vk-submit.c',
  'submit/fnl-vk-sync.c',
  'submit/fnl-vk-untimed-queue-calls.c',
)

# The layer runs inside other programs, so it needs only libc and exports one symbol. It is never
# unloaded, since its threads and exit handlers may outlive the last Vulkan instance.
fenceline_layer = shared_module('VkLayer_fenceline', layer_sources,
  dependencies: [trace_module_dep, vk_common_dep],
  include_directories: trace_private_include,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'],
  install: true,
  install_dir: get_option('libdir') / 'fenceline',
)

# A 32-bit layer is installed beside the 64-bit one, so its manifest needs a name of its own.
layer_bits = 8 * cc.sizeof('void *')
layer_suffix = layer_bits == 32 ? '_32' : ''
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
  configuration: {'LIBRARY': layer_library, 'SUFFIX': layer_suffix, 'BITS': layer_bits},
  install_dir: get_option('datadir') / 'vulkan/implicit_layer.d',
)

subdir('implicit_layer.d')
