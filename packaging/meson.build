install_subdir(
  meson.project_source_root() / 'include/ptx',
  install_dir: get_option('includedir'),
  exclude_files: 'meson.build',
)

import('pkgconfig').generate(
  libptx,
  name: 'libptx',
  filebase: 'libptx',
  description: 'Read, build, validate and render NVIDIA PTX',
)

# Written here, since meson's own helpers for this need CMake to be installed. The package finds
# the headers from where it lies, so that an installation can move.
up_to_prefix = ''
foreach folder : get_option('libdir').split('/')
  up_to_prefix += '../'
endforeach
foreach name : ['libptxConfig.cmake', 'libptxConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'VERSION': meson.project_version(),
      'MAJOR': meson.project_version().split('.')[0],
      'INCLUDEDIR': (get_option('libdir').startswith('/') ? get_option('prefix') : up_to_prefix) / get_option('includedir'),
    },
    format: 'cmake@',
    install_dir: get_option('libdir') / 'cmake/libptx',
  )
endforeach

man_pages = []
if not meson.is_cross_build() and not meson.is_subproject()
  man_pages += custom_target(
    output: 'ptxtool.1',
    command: [python, files('man_page.py'), ptxtool],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif
