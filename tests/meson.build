reference_dir = get_option('reference_dir')

test_env = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'gc-friendly',
  'G_SLICE': 'always-malloc',
  'GSETTINGS_BACKEND': 'memory',
  'LANGUAGE': '',
  'LC_ALL': 'C.UTF-8',
  'TSAN_OPTIONS': 'suppressions=' + meson.current_source_dir() / 'support/tsan.supp',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'support/lsan.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'FENCELINE_REFERENCE_DIR': reference_dir,
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache-home',
})

# A load that came from the cache would measure nothing.
benchmark_env = test_env
benchmark_env.set('FENCELINE_CACHE_MAX_MB', '0')

# Keyword arguments for test() and benchmark().
test_defaults = {'env': test_env, 'protocol': 'tap', 'timeout': 300}
window_test_defaults = test_defaults + {'suite': 'window'}
benchmark_defaults = {'env': benchmark_env, 'timeout': 1200, 'verbose': true}

subdir('support')
subdir('trace')
subdir('base')
subdir('model')
subdir('formats')
subdir('symbols')
subdir('live')
subdir('analysis')
subdir('timeline')
subdir('cli')
subdir('app')
subdir('vulkan')
subdir('opengl')
subdir('desktop')
subdir('fuzz')
subdir('bench')
subdir('packages')
