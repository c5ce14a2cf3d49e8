datadir = get_option('datadir')

desktop_file = i18n.merge_file(
  input: application_id + '.desktop.in',
  output: application_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'applications',
)

metainfo_file = i18n.merge_file(
  input: application_id + '.metainfo.xml.in',
  output: application_id + '.metainfo.xml',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'metainfo',
)

i18n.merge_file(
  input: application_id + '.mime.xml.in',
  output: application_id + '.xml',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'mime/packages',
)

install_man('man/fenceline.1', 'man/fenceline-cli.1', 'man/fenceline-demo.1')

completions_dir = datadir / 'bash-completion/completions'
install_data('completion.bash', rename: 'fenceline', install_dir: completions_dir)
foreach program : ['fenceline-cli', 'fenceline-demo']
  install_symlink(program, pointing_to: 'fenceline', install_dir: completions_dir)
endforeach

schema_file = files(application_id + '.gschema.xml')
install_data(schema_file, install_dir: datadir / 'glib-2.0/schemas')
install_data('icons' / application_id + '.svg',
             install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data('icons' / application_id + '-symbolic.svg',
             install_dir: datadir / 'icons/hicolor/symbolic/apps')

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: true,
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)
