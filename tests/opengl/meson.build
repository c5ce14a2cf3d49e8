if not has_opengl
  subdir_done()
endif

subdir('programs')

test('opengl',
  executable('test-opengl', 'test-opengl.c',
             c_args: [gl_programs_args, '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path())],
             dependencies: [test_session_dep, test_vulkan_dep]),
  depends: [fenceline_cli, fenceline_demo, fenceline_layer, fenceline_sampler, gl_programs, opengl_preload, opengl_timing],
  kwargs: test_defaults,
)
