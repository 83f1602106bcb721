check = dependency('check', required: false)
if not check.found()
  message('Check was not found, so the tests are not built')
  subdir_done()
endif

harness = declare_dependency(
  link_with: static_library('harness', 'harness.c', dependencies: [check, libptx_dep]),
  include_directories: include_directories('.'),
  dependencies: [check, libptx_dep],
)

foreach part : ['support', 'isa', 'model', 'read', 'render', 'validate', 'builder', 'analyze', 'jit', 'inspect', 'ptxtool']
  subdir(part)
endforeach
