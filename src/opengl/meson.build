# The hook of dlsym() is written in assembly.
has_opengl = host_machine.cpu_family() in ['x86', 'x86_64']
if not has_opengl
  subdir_done()
endif

cc.has_header('GL/glcorearb.h', required: true)
opengl_include = include_directories('.')

# This is loaded into every process that Fenceline launches, so it has only the hooks. It is built
# without sanitizers, since a sanitizer calls dlsym() before it is ready itself.
#
# It must also load into a program that has musl or an older glibc. Linking it to libc would record
# this glibc's symbol versions, so it names only libdl, which brings libc along.
opengl_preload = shared_module('fenceline-opengl',
  'preload/fnl-gl-dlsym.c',
  'preload/fnl-gl-elf.c',
  'preload/fnl-gl-exit.c',
  'preload/fnl-gl-hooks.c',
  'preload/fnl-gl-linker.c',
  c_args: ['-U_FORTIFY_SOURCE', '-fno-stack-protector'],
  dependencies: config_dep,
  include_directories: trace_private_include,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-Bsymbolic', '-nodefaultlibs', '-Wl,--no-as-needed,-l:libdl.so.2,--as-needed',
              '-Wl,--version-script=' + meson.current_source_dir() / 'preload/versions.map'],
  link_depends: 'preload/versions.map',
  override_options: ['b_sanitize=none', 'b_coverage=false'],
  install: true,
  install_dir: get_option('libdir') / 'fenceline',
)

# The hooks load this, with its copy of the trace library, once a process uses OpenGL.
opengl_timing = shared_module('fenceline-opengl-timing',
  'timing/fnl-gl-context.c',
  'timing/fnl-gl-driver.c',
  'timing/fnl-gl-frames.c',
  'timing/fnl-gl-observer.c',
  'timing/fnl-gl-report.c',
  'timing/fnl-gl-timer.c',
  dependencies: [config_dep, trace_module_dep],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'],
  install: true,
  install_dir: get_option('libdir') / 'fenceline',
)

# LD_PRELOAD can name the 32-bit and the 64-bit library at once, as lib/fenceline/$PLATFORM/NAME.
# These are the values that glibc gives $PLATFORM.
foreach platform : cc.sizeof('void *') == 4 ? ['i586', 'i686'] : ['haswell', 'x86_64', 'xeon_phi']
  install_symlink('libfenceline-opengl.so',
    pointing_to: '../../..' / get_option('libdir') / 'fenceline/libfenceline-opengl.so',
    install_dir: 'lib/fenceline' / platform,
  )
endforeach
