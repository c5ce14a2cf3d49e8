ui_resources = gnome.compile_resources('fnl-resources', 'fenceline.gresource.xml', c_name: 'fnl')
