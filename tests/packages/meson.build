test('packages', find_program('test-packages'), args: meson.project_source_root(), kwargs: test_defaults)
