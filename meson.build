project('fenceline', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

application_id = 'org.fenceline.Fenceline'
cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wdouble-promotion',
    '-Wduplicated-cond',
    '-Wformat=2',
    '-Wimplicit-fallthrough',
    '-Wlogical-op',
    '-Wmissing-declarations',
    '-Wmissing-prototypes',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)

threads_dep = dependency('threads')

# A game needs the trace library alone, and with it nothing but libc.
if meson.is_subproject() or get_option('library_only')
  subdir('src/trace')
  subdir_done()
endif

config = configuration_data()
config.set_quoted('APPLICATION_ID', application_id)
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set_quoted('LOCALEDIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('PACKAGE_VERSION', meson.project_version())
config.set('GLIB_VERSION_MIN_REQUIRED', 'GLIB_VERSION_2_74')
config.set('GLIB_VERSION_MAX_ALLOWED', 'GLIB_VERSION_2_74')
configure_file(output: 'config.h', configuration: config)
config_dep = declare_dependency(include_directories: include_directories('.'))

# What runs inside a game needs no library but libc, and so is easily built for 32 bits too.
if get_option('game_libraries_only')
  # GCC notes a change of its 32-bit ABI for atomics, which no interface of ours has.
  add_project_arguments(cc.get_supported_arguments('-Wno-psabi'), language: 'c')
  subdir('src/trace')
  subdir('src/vulkan')
  subdir('src/opengl')
  subdir_done()
endif

gnome = import('gnome')
i18n = import('i18n')

math_dep = cc.find_library('m', required: false)
glib_dep = dependency('glib-2.0', version: '>= 2.74')
gio_dep = dependency('gio-2.0', version: '>= 2.74')
xxhash_dep = dependency('libxxhash')

# Most of a file's compile time goes to the headers of GIO and GTK, so large targets precompile them.
# ccache cannot store such builds, and saves a developer more. clang-tidy reads the files without.
gio_pch = []
gtk_pch = []
if 'ccache' not in import('fs').name(cc.cmd_array()[0])
  gio_pch = meson.project_source_root() / 'build-aux/precompiled/gio-precompiled.h'
  gtk_pch = meson.project_source_root() / 'build-aux/precompiled/gtk-precompiled.h'
endif

subdir('data')
subdir('ui')
subdir('src')
subdir('po')

install_subdir('docs', strip_directory: true, install_dir: get_option('datadir') / 'doc/fenceline')

if get_option('tests')
  subdir('tests')
endif
