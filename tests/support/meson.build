json_glib_dep = dependency('json-glib-1.0')

test_support_deps = [config_dep, gio_dep, json_glib_dep, math_dep]
test_support_dep = declare_dependency(
  link_with: static_library('fnl-test-support', 'fnl-bench.c', 'fnl-test.c',
                            dependencies: test_support_deps),
  include_directories: include_directories('.'),
  dependencies: test_support_deps,
)
