three_queues_layer = shared_module('three-queues', 'three-queues.c',
  dependencies: [glib_dep, vk_common_dep],
  link_args: '-Wl,-z,nodelete',
)
configure_file(input: 'manifest.json', output: 'manifest.json', copy: true)
three_queues_dir = meson.current_build_dir()
