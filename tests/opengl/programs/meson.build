gl_linked_deps = [trace_dep, dependency('gl'), dependency('egl'), dependency('x11')]
gl_game_objects = static_library('gl-game', 'game.c', dependencies: trace_dep, pic: true)

gl_game = executable('game', 'window-x11.c', link_whole: gl_game_objects, dependencies: gl_linked_deps)
gl_programs = [
  gl_game,
  executable('glfw-game', 'window-glfw.c', link_whole: gl_game_objects,
             dependencies: [trace_dep, dependency('glfw3')]),
  shared_module('plug-in', 'window-x11.c', link_whole: gl_game_objects, dependencies: gl_linked_deps),
  shared_module('own-pointers', 'own-pointers.c', dependencies: trace_deps, link_args: '-Wl,-z,now'),
  executable('host', 'host.c', dependencies: trace_deps),
]

# These two are preloaded into programs that have no sanitizer.
foreach name, flags : {'overlay': [], 'dlsym-overlay': '-DHOOKS_DLSYM'}
  gl_programs += shared_module(name, 'overlay.c', c_args: flags, dependencies: trace_deps,
                               link_args: '-Wl,-Bsymbolic', override_options: ['b_sanitize=none'])
endforeach

gl_programs_args = [
  '-DPROGRAMS_DIR="@0@"'.format(meson.current_build_dir()),
  '-DPROGRAMS_SOURCE_DIR="@0@"'.format(meson.current_source_dir()),
  '-DPRELOAD_PATH="@0@"'.format(opengl_preload.full_path()),
  '-DSAMPLER_PATH="@0@"'.format(fenceline_sampler.full_path()),
]
