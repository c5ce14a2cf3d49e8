model_dep = declare_dependency(include_directories: include_directories('.'), dependencies: base_dep)
