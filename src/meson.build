# Each directory is a library that exposes only its own headers and those of what it depends on,
# so an include against the flow of data fails to build. A header in another folder is included as
# "topic/name.h", from the root of its library.
subdir('trace')
subdir('base')
subdir('model')
subdir('formats')
subdir('symbols')
subdir('sampler')
subdir('live')
subdir('analysis')
subdir('graphics')
subdir('timeline')
subdir('vulkan')
subdir('opengl')
subdir('demo')
subdir('cli')
subdir('app')
