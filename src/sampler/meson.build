sampler_include = include_directories('.')

# It is preloaded into other programs, so it needs only libc and is never built with a sanitizer.
# Its signal handler must not run the lazy binder, and its wrappers rely on tail calls to stay out
# of the program's stacks.
fenceline_sampler = shared_module('fenceline-sampler',
  'fnl-preload-sandbox.c',
  'fnl-preload-signal.c',
  'fnl-preload-threads.c',
  'fnl-preload.c',
  dependencies: trace_deps,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,now', '-Wl,-z,nodelete'],
  override_options: ['b_sanitize=none', 'optimization=2'],
  install: true,
  install_dir: get_option('libdir') / 'fenceline',
)
