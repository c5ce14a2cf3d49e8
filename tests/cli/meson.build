test('cli',
  executable('test-cli', 'test-cli.c',
    c_args: '-DCLI_PATH="@0@"'.format(fenceline_cli.full_path()),
    dependencies: test_session_dep,
  ),
  depends: fenceline_cli,
  kwargs: test_defaults,
)
