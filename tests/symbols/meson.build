# Only x86-64 is unwound, and the traced programs have its instructions in them.
has_tracees = host_machine.cpu_family() == 'x86_64'
if not has_tracees
  subdir_done()
endif

# The programs are built like a released game, whatever the build's own options are.
tracee_options = ['optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false']
tracee_args = ['-g2', '-gdwarf-5', '-fomit-frame-pointer', '-fcf-protection=none']
tracee_link_args = ['-Wl,--build-id', '-Wl,-z,lazy']

tracees = {
  'C_PROGRAM': executable('c-program', 'programs/c-program.c',
    c_args: tracee_args,
    link_args: tracee_link_args,
    dependencies: threads_dep,
    override_options: tracee_options,
    pie: true,
  ),
  'FRAMED_PROGRAM': executable('framed-program', 'programs/c-program.c',
    c_args: ['-g2', '-gdwarf-4', '-fno-omit-frame-pointer', '-fno-pie'],
    link_args: ['-no-pie', '-Wl,-z,now', '-Wl,-z,ibtplt'],
    dependencies: threads_dep,
    override_options: tracee_options,
  ),
  'CPP_PROGRAM': executable('cpp-program', 'programs/cpp-program.cpp',
    cpp_args: tracee_args,
    # Gold puts .eh_frame_hdr after .eh_frame, unlike the other linkers.
    link_args: [tracee_link_args, cc.get_supported_link_arguments('-fuse-ld=gold')],
    override_options: tracee_options,
    pie: true,
  ),
}
foreach name : ['first', 'second']
  tracees += {
    name.to_upper() + '_PLUGIN': shared_module(name + '-plugin', 'programs/plugin.c',
      c_args: [tracee_args, '-DWORKER=@0@_worker'.format(name)],
      link_args: tracee_link_args,
      name_prefix: '',
      override_options: tracee_options,
    ),
  }
endforeach

# This only makes the source known to the linter.
static_library('fuzz-seed', 'programs/fuzz-seed.cpp', build_by_default: false)

tracee_paths = []
tracee_targets = []
foreach macro, target : tracees
  tracee_paths += '-D@0@="@1@"'.format(macro, target.full_path())
  tracee_targets += target
endforeach

# For tests and benchmarks that trace these programs; they depend on tracee_targets.
test_tracee_dep = declare_dependency(
  link_with: static_library('fnl-test-tracee', 'fnl-test-tracee.c', dependencies: symbols_dep),
  compile_args: tracee_paths,
  include_directories: include_directories('.'),
  dependencies: [symbols_dep, test_support_dep],
)

test_symbols = executable('test-symbols',
  'test-address-space.c',
  'test-damage.c',
  'test-debug-files.c',
  'test-function-name.c',
  'test-jit.c',
  'test-symbolizer.c',
  'test-symbols.c',
  'test-unwinder.c',
  dependencies: test_tracee_dep,
)
test('symbols', test_symbols, depends: tracee_targets, kwargs: test_defaults)
test('symbols-threads', test_symbols, args: ['-p', '/symbolizer/naming-on-another-thread'],
     depends: tracee_targets, suite: 'threads', kwargs: test_defaults)
