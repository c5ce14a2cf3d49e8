# Each directory is a library that exposes only its own headers and those of what it depends on,
# so an include against the flow of data fails to build.
subdir('trace')
subdir('base')
subdir('model')
subdir('formats')
subdir('live')
subdir('analysis')
subdir('timeline')
subdir('vulkan')
subdir('demo')
subdir('cli')
subdir('app')
