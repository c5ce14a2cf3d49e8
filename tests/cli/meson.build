comma_locale_dir = meson.current_build_dir()
comma_locale = custom_target(
  output: 'localedef.log',
  capture: true,
  command: [find_program('localedef'), '-i', 'de_DE', '-f', 'UTF-8', comma_locale_dir / 'de_DE.UTF-8'],
  build_by_default: true,
)

test('cli',
  executable('test-cli',
    'test-bad-input.c',
    'test-cli.c',
    'test-digging.c', 'test-gpu-commands.c',
    'test-languages.c',
    'test-limits-perfetto.c',
    'test-limits-unreal.c',
    'test-limits.c',
    'test-outputs.c',
    c_args: [
      '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
      '-DLOCALE_DIR="@0@"'.format(comma_locale_dir),
    ],
    c_pch: gio_pch,
    dependencies: [live_dep, test_session_dep, timeline_dep],
  ),
  depends: [comma_locale, fenceline_cli, translations],
  kwargs: test_defaults,
)
