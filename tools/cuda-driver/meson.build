# The stand-in libcuda.so.1. It installs to a folder of its own, which only `ptxtool exec` puts on
# the loader's path. libptx is inside it and hidden, so that it can serve a program that has its own.
stand_in = []
stand_in_folder = get_option('libdir') / 'libptx/cuda'
stand_in_install_folder = stand_in_folder
if get_option('python') # A wheel's data goes to the prefix, whose bin/ gets ptxtool.
  stand_in_folder = 'lib/libptx/cuda'
  stand_in_install_folder = get_option('datadir') / stand_in_folder
endif
if host_machine.system() != 'linux'
  subdir_done()
endif

entry_points = custom_target(
  input: 'entry_points.txt',
  output: ['entry_points.c', 'aliases.ld'],
  command: [python, files('entry_points.py'), '@INPUT@', '@OUTPUT@'],
)
stand_in_link_arguments = [
  entry_points[1].full_path(),
  '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  '-Wl,-Bsymbolic,--gc-sections',
]
stand_in = shared_library(
  'cuda',
  files('context.c', 'copy.c', 'device.c', 'errors.c', 'function.c', 'graph.c', 'handle.c', 'image.c'),
  files('launch.c', 'link.c', 'memory.c', 'module.c', 'start.c', 'stream.c', 'tensor_map.c'),
  tool_common,
  entry_points[0],
  generated_headers,
  objects: libptx_linked.extract_all_objects(recursive: true),
  include_directories: public_includes,
  dependencies: library_dependencies,
  c_args: ['-D_DEFAULT_SOURCE', '-Wno-missing-prototypes'],
  link_args: stand_in_link_arguments,
  link_depends: [entry_points[1], 'exports.map'],
  gnu_symbol_visibility: 'hidden',
  soversion: '1',
  install: true,
  install_dir: stand_in_install_folder,
  install_tag: 'runtime',
)
