test_layers = []
test_layers_dir = meson.current_build_dir()

foreach name, source : {'future': 'future.c', 'three_queues': 'three-queues.c', 'witness': 'witness.c'}
  test_layers += shared_module(name, source, 'test-layer.c',
    dependencies: [glib_dep, vk_common_dep],
    gnu_symbol_visibility: 'hidden',
    link_args: '-Wl,-z,nodelete',
  )
  configure_file(input: 'manifest.json.in', output: name + '.json', configuration: {'NAME': name})
endforeach
