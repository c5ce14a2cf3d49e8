vulkan_dep = dependency('vulkan', version: '>= 1.3')
vulkan_headers_dep = vulkan_dep.partial_dependency(compile_args: true, includes: true)

# What the layer shares with the demo and the tests.
vk_common_deps = [config_dep, vulkan_headers_dep]
vk_common_dep = declare_dependency(
  link_with: static_library('fnl-vk-common', 'fnl-vk-clock.c', 'fnl-vk-usage.c',
                            dependencies: vk_common_deps, gnu_symbol_visibility: 'hidden'),
  include_directories: include_directories('.'),
  dependencies: vk_common_deps,
)
