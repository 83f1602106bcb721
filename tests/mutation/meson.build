# Run a client with this folder as LD_LIBRARY_PATH: docs/checking.md has the commands.
shared_library(
  'cuda',
  'mutate.c',
  generated_headers,
  objects: stand_in.extract_all_objects(recursive: true),
  include_directories: [public_includes, include_directories('../../tools/cuda-driver')],
  dependencies: library_dependencies,
  link_args: [stand_in_link_arguments, '-Wl,--wrap=run_launch'],
  link_depends: stand_in,
  soversion: '1',
)
