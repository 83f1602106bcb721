project(
  'libptx',
  'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release', 'default_library=both'],
)

cc = meson.get_compiler('c')
python = find_program('python3')
if not cc.has_header('uthash.h')
  error('uthash.h was not found: install uthash (uthash-dev on Debian and Ubuntu)')
endif
add_project_arguments(
  '-D_POSIX_C_SOURCE=200809L',
  '-fsigned-char', # As on x86, so that bytes above 127 compare alike everywhere.
  cc.get_supported_arguments('-Wpedantic', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
  language: 'c',
)

public_includes = include_directories('include')
private_includes = include_directories('src')
generator = files('src/isa/generate.py')

subdir('include/ptx')
subdir('src')
subdir('tools/common')
subdir('tools/cuda-driver')
subdir('tools/ptxtool')
if get_option('python')
  subdir('python')
  subdir_done()
endif
subdir('packaging')
if meson.is_subproject()
  subdir_done()
endif
subdir('examples')
if not get_option('tests').disabled()
  subdir('tests')
endif
if not meson.is_cross_build()
  subdir('fuzz')
  subdir('bench')
endif
