sources = []
private_headers = []
library_dependencies = []
library_objects = []
# The executor's arithmetic must not be fused.
library_arguments = ['-ffunction-sections', '-fdata-sections', '-ffp-contract=off']
foreach part : ['support', 'isa', 'model', 'sema', 'read', 'render', 'validate', 'skim', 'builder', 'link', 'analyze', 'execute', 'jit', 'inspect']
  subdir(part)
endforeach

libptx = library(
  'ptx',
  sources,
  generated_headers,
  private_headers,
  objects: library_objects,
  include_directories: [public_includes, private_includes],
  implicit_include_directories: false,
  dependencies: library_dependencies,
  c_args: ['-DPTXI_EXPORTS', '-DPTXI_LIBRARY_VERSION="@0@"'.format(meson.project_version()), library_arguments],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

# A subproject's user picks the kind with default_library. Of both, programs here link the archive.
libptx_linked = get_option('default_library') == 'both' ? libptx.get_static_lib() : libptx

libptx_dep = declare_dependency(
  sources: generated_headers,
  include_directories: public_includes,
  dependencies: library_dependencies,
  link_with: libptx_linked,
)
meson.override_dependency('libptx', libptx_dep)
