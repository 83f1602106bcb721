check = dependency('check', required: get_option('tests'))
if not check.found()
  message('Check was not found, so the tests are not built')
  subdir_done()
endif

if host_machine.system() == 'windows' # There check.h has its messages checked as Microsoft's formats.
  check = declare_dependency(dependencies: check, compile_args: '-Wno-format')
endif

harness = declare_dependency(
  link_with: static_library('harness', 'harness.c', dependencies: [check, libptx_dep]),
  include_directories: include_directories('.'),
  dependencies: [check, libptx_dep],
)

example_programs = []
foreach _, example : examples
  example_programs += example
endforeach

# Tests in Python that run programs, as [suite, path]. tests/scripts.py is what they share.
script_tests = [['docs', 'docs/test_docs.py']]
script_programs = [] # What they need built.
sanitizers = get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=' + get_option('b_sanitize')]
script_env = environment({
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
  'PTX_BUILD': meson.project_build_root(),
  'PTX_TOOL': ptxtool.full_path(),
  'PTX_CC': ' '.join(cc.cmd_array()),
  'PTX_LINK': ' '.join(['"@0@"'.format(libptx_linked.full_path()), '-ldl', '-lm', '-pthread'] + sanitizers),
})

foreach part : ['support', 'support/print', 'isa', 'model', 'read', 'render', 'validate', 'skim', 'builder', 'link', 'analyze', 'execute', 'inspect', 'ptxtool', 'cases', 'embedding']
  subdir(part)
endforeach
faulty_cuda = []
if host_machine.system() == 'linux' # Where the stand-in driver is built.
  subdir('jit')
  subdir('cuda-driver')
  subdir('mutation')
  if not meson.is_cross_build() and sanitizers.length() == 0 # Python cannot load a sanitized driver.
    subdir('hardware')
  endif
endif
if not meson.is_cross_build()
  subdir('differential')
endif

# The other scripts compile programs, or use what only this system has.
portable_scripts = ['cases/test_cases.py', 'ptxtool/test_check.py', 'ptxtool/test_run.py']
foreach script : script_tests
  if meson.is_cross_build() and script[1] not in portable_scripts
    continue
  endif
  # meson puts a library that a test depends on in its library path, where the stand-in libcuda
  # would hide the real one.
  needs = script[0] == 'gpu' ? example_programs : [libptx, stand_in, faulty_cuda, man_pages, script_programs]
  test(
    script[1],
    python,
    args: files(script[1]),
    suite: script[0],
    env: script_env,
    timeout: 600,
    priority: 1, # These take longest, so they start first.
    depends: [ptxtool, needs],
  )
endforeach
