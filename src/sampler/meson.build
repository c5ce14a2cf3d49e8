sampler_include = include_directories('.')

# It is preloaded into other programs, so it needs only libc and is never built with a sanitizer.
# Its signal handler must not run the lazy binder, and its wrappers rely on tail calls to stay out
# of the program's stacks.
#
# It must also load into a program that has musl or an older glibc. Linking it to libc would record
# this glibc's symbol versions, so it names only libdl and libpthread, which bring libc along.
fenceline_sampler = shared_module('fenceline-sampler',
  'fnl-preload-sandbox.c',
  'fnl-preload-signal.c',
  'fnl-preload-threads.c',
  'fnl-preload.c',
  c_args: ['-U_FORTIFY_SOURCE', '-fno-stack-protector'],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,now', '-Wl,-z,nodelete', '-nodefaultlibs',
              '-Wl,--no-as-needed,-l:libdl.so.2,-l:libpthread.so.0,--as-needed',
              '-Wl,--version-script=' + meson.current_source_dir() / 'versions.map'],
  link_depends: 'versions.map',
  override_options: ['b_sanitize=none', 'b_coverage=false', 'optimization=2'],
  install: true,
  install_dir: get_option('libdir') / 'fenceline',
)
