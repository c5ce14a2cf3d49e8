symbols_deps = [
  model_dep,
  dependency('libdw', version: '>= 0.188'),
  dependency('libelf'),
  cc.find_library('iberty'),
]
symbols_dep = declare_dependency(
  include_directories: include_directories('.'),
  dependencies: symbols_deps,
)
