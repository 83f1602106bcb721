# The Python package, which pyproject.toml turns on.
interpreter = import('python').find_installation()

bindings = custom_target(
  input: ['glue.h', generated_headers[0]],
  output: '_native.c',
  depfile: '_native.d',
  command: [
    interpreter,
    files('bindings.py'),
    '@OUTPUT@',
    cc.cmd_array(),
    '-MD', '-MF', '@DEPFILE@', '-MT', '@OUTPUT@',
    '-I', meson.project_source_root() / 'include',
    '-I', meson.project_build_root() / 'include',
    '@INPUT0@',
  ],
)

if meson.version().version_compare('>=1.3')
  interpreter.extension_module(
    '_native',
    bindings,
    'glue.c',
    dependencies: libptx_dep,
    c_args: '-w', # cffi's code is not pedantic C.
    link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL', '-Wl,--gc-sections'),
    limited_api: '3.10',
    subdir: 'libptx',
    install: true,
  )
else
  error('The Python package needs meson 1.3 or later')
endif

custom_target(
  output: 'enums.py',
  depfile: 'enums.d',
  command: [python, generator, '--depfile', '@DEPFILE@', '@OUTPUT@'],
  install: true,
  install_dir: interpreter.get_install_dir(pure: false) / 'libptx',
  install_tag: 'python-runtime',
)

install_subdir(
  'libptx',
  install_dir: interpreter.get_install_dir(pure: false),
  install_tag: 'python-runtime',
  exclude_files: 'enums.py',
  exclude_directories: ['__pycache__', 'lsp/__pycache__'],
)
