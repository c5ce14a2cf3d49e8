# Nothing here may use GLib: games build this directory as a subproject.

trace_wire_sources = files(
  'wire/fnl-wire-codec.c',
  'wire/fnl-wire-lock.c',
  'wire/fnl-wire-parse.c',
  'wire/fnl-wire-writer.c',
)

trace_sources = files(
  'api/fnl-trace-api-gpu.c',
  'api/fnl-trace-api-scopes.c',
  'api/fnl-trace-api-stats.c',
  'api/fnl-trace-api.c',
  'api/fnl-trace-core.c',
  'api/fnl-trace-definitions.c',
  'api/fnl-trace-fibers.c',
  'api/fnl-trace-frames.c',
  'api/fnl-trace-pool.c',
  'api/fnl-trace-signature.c',
  'api/fnl-trace-switches.c',
  'api/fnl-trace-thread.c',
  'sender/fnl-trace-blame.c',
  'sender/fnl-trace-cursor.c',
  'sender/fnl-trace-dispatcher.c',
  'sender/fnl-trace-drain.c',
  'sender/fnl-trace-endpoints.c',
  'sender/fnl-trace-file.c',
  'sender/fnl-trace-keeper.c',
  'sender/fnl-trace-lookahead.c',
  'sender/fnl-trace-nesting.c',
  'sender/fnl-trace-pairs.c',
  'sender/fnl-trace-run-delay.c',
  'sender/fnl-trace-sender.c',
  'sender/fnl-trace-server.c',
  'sender/fnl-trace-sink.c',
  'sender/fnl-trace-surplus.c',
  'system/fnl-trace-clock.c',
  'system/fnl-trace-crash.c',
  'system/fnl-trace-heap.c',
  'system/fnl-trace-mutex.c',
  'system/fnl-trace-process.c',
  'system/fnl-trace-warn.c',
)

trace_include = include_directories('include')
trace_wire_include = include_directories('wire')
trace_private_include = include_directories('.')

# dlopen() is part of libc from glibc 2.34 on.
trace_deps = [threads_dep, cc.has_function('dlopen') ? [] : cc.find_library('dl')]

trace_library_options = {
  'sources': [trace_sources, trace_wire_sources],
  'include_directories': [trace_include, trace_wire_include],
  'dependencies': trace_deps,
  'gnu_symbol_visibility': 'hidden',
  'install': not meson.is_subproject(),
}

# The static library exports nothing, so that each plug-in or layer can have a copy to itself.
trace_static = static_library('fenceline-trace', pic: true, kwargs: trace_library_options)
trace_shared = shared_library('fenceline-trace',
  c_args: ['-DFNL_TRACE_BUILDING_SHARED_', '-fno-semantic-interposition'],
  version: '1.2.0',
  kwargs: trace_library_options,
)

trace_dep = declare_dependency(
  link_with: trace_static,
  include_directories: trace_include,
  dependencies: trace_deps,
)
trace_shared_dep = declare_dependency(
  link_with: trace_shared,
  include_directories: trace_include,
  dependencies: threads_dep,
)

# For a module that is loaded into any game. The library's thread-local variables normally take room
# from a small reserve of glibc's, and dlopen() fails once other libraries have used that up. These
# files are built again without that, and their objects take the place of the archive's.
trace_tls_sources = files(
  'api/fnl-trace-fibers.c',
  'api/fnl-trace-thread.c',
  'sender/fnl-trace-dispatcher.c',
  'sender/fnl-trace-sender.c',
  'system/fnl-trace-mutex.c',
)

# TLS descriptors are faster, since they use the reserve while it lasts. Older versions of glibc do
# not keep vector registers once it is used up, so these files must then use none.
trace_tls_args = ['-mtls-dialect=gnu2', '-mgeneral-regs-only']
trace_module_dep = declare_dependency(
  link_whole: static_library('fenceline-trace-tls', trace_tls_sources,
    c_args: [cc.has_multi_arguments(trace_tls_args) ? trace_tls_args : [], '-DFNL_TRACE_DYNAMIC_TLS'],
    include_directories: [trace_include, trace_wire_include],
    gnu_symbol_visibility: 'hidden',
    build_by_default: false,
  ),
  dependencies: trace_dep,
)

# The stream format alone, for the viewer.
trace_wire_dep = declare_dependency(
  link_with: trace_static,
  include_directories: [trace_include, trace_wire_include],
)

meson.override_dependency('fenceline-trace', trace_dep)

if not meson.is_subproject()
  install_subdir('include/fenceline', install_dir: get_option('includedir'))
  subdir('cmake')
  import('pkgconfig').generate(trace_shared,
    name: 'fenceline-trace',
    description: 'Records what a game does, for Fenceline',
    libraries: '-pthread',
  )
endif
