trace_dep = declare_dependency(include_directories: include_directories('include'), dependencies: threads_dep)
