glslc = find_program('glslc')

# Turns NAME.STAGE into NAME.STAGE.inc, a C initializer with its SPIR-V.
shader_generator = generator(glslc,
  arguments: ['-O', '-mfmt=c', '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
  depfile: '@PLAINNAME@.d',
  output: '@PLAINNAME@.inc',
)

demo_shaders = shader_generator.process(
  'bloom.frag',
  'box.frag',
  'box.vert',
  'fireflies.comp',
  'firefly.frag',
  'firefly.vert',
  'screen.vert',
  'shadow.vert',
  'sky.frag',
  'tonemap.frag',
)
