# The app in other people's sessions. A process has one language, display and renderer, so each is a program.
tour_dep = declare_dependency(sources: files('tour.c'), dependencies: [test_ui_dep, test_vulkan_dep])

test_wayland = executable('test-wayland', 'test-wayland.c', dependencies: tour_dep)
test('wayland', test_wayland, depends: test_vulkan_depends, kwargs: window_test_defaults)

wayland_scanner = find_program('wayland-scanner')
protocol_dir = dependency('wayland-protocols').get_variable('pkgdatadir')
protocol_sources = []
foreach protocol : ['stable/xdg-shell/xdg-shell', 'unstable/pointer-gestures/pointer-gestures-unstable-v1']
  foreach part, suffix : {'server-header': '-server.h', 'private-code': '.c'}
    protocol_sources += custom_target(input: protocol_dir / protocol + '.xml', output: '@BASENAME@' + suffix,
                                      command: [wayland_scanner, part, '@INPUT@', '@OUTPUT@'])
  endforeach
endforeach

test('touchpad',
  executable('test-touchpad', 'test-touchpad.c', 'touchpad.c', protocol_sources,
             dependencies: [test_ui_dep, dependency('wayland-server')]),
  kwargs: window_test_defaults,
)

test_renderer = executable('test-renderer', 'test-renderer.c', dependencies: test_ui_dep)
test('gl', test_renderer, kwargs: window_test_defaults)
test('gl-hidpi', test_renderer, args: '2', kwargs: window_test_defaults)

# From this version on, GTK draws with Vulkan on Wayland.
if gtk_dep.version().version_compare('>= 4.16')
  test('vulkan-renderer', find_program('env'), args: ['FENCELINE_TEST_RENDERER=vulkan', test_renderer],
       kwargs: window_test_defaults)

  # Always on the system's lavapipe, since conda-forge's knows no Wayland.
  test('vulkan-renderer-wayland', find_program('env'),
    args: ['--unset=VK_DRIVER_FILES', 'FENCELINE_TEST_RENDERER=vulkan', test_wayland, '-p', '/wayland/tour'],
    depends: test_vulkan_depends,
    kwargs: window_test_defaults,
  )
endif

test('german',
  executable('test-german', 'test-german.c', dependencies: tour_dep,
             c_args: '-DLOCALE_DIR="@0@"'.format(comma_locale_dir)),
  depends: [comma_locale, translations, test_vulkan_depends],
  kwargs: window_test_defaults,
)

test('accessibility', executable('test-accessibility', 'test-accessibility.c', dependencies: tour_dep),
     depends: test_vulkan_depends, kwargs: window_test_defaults)

test('translations-complete', find_program('../../build-aux/update-po'), args: '--check',
     suite: 'release', timeout: 300)
