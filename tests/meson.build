reference_dir = get_option('reference_dir')

test_env = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'gc-friendly',
  'G_SLICE': 'always-malloc',
  'GSETTINGS_BACKEND': 'memory',
  'LC_ALL': 'C.UTF-8',
  'TSAN_OPTIONS': 'suppressions=' + meson.current_source_dir() / 'support/tsan.supp',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'support/lsan.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'FENCELINE_REFERENCE_DIR': reference_dir,
})

# Keyword arguments for test() and benchmark().
test_defaults = {'env': test_env, 'protocol': 'tap', 'timeout': 300}
benchmark_defaults = {'env': test_env, 'timeout': 1200, 'verbose': true}

subdir('support')
subdir('gpu-views')
subdir('base')
subdir('model')
subdir('timeline')
subdir('trace')
subdir('formats/fnl')
subdir('formats/readers')
subdir('app')
subdir('analysis')
subdir('cli')
subdir('formats/utrace')
subdir('frame-stats')
subdir('live')
subdir('vulkan')
subdir('fuzz')
subdir('bench')
