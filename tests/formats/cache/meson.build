test('cache',
  executable('test-cache',
    'test-cache-commands.c',
    'test-cache-faults.c',
    'test-cache-reuse.c',
    'test-cache.c',
    c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
    dependencies: test_session_dep,
  ),
  depends: fenceline_cli,
  kwargs: test_defaults,
)

test('cache-digest', find_program('test-digest'),
  args: [meson.project_source_root() / 'src', source_digest],
)
