# The manifest for the build tree. The loader looks in vulkan/implicit_layer.d under each of
# XDG_DATA_DIRS, so adding layer_data_dir to those is all it takes.
configure_file(
  input: layer_manifest_template,
  output: layer_manifest_name,
  configuration: {'LIBRARY': fenceline_layer.full_path(), 'SUFFIX': layer_suffix, 'BITS': layer_bits},
)
layer_manifest_path = meson.current_build_dir() / layer_manifest_name
layer_data_dir = meson.project_build_root() / 'src'
