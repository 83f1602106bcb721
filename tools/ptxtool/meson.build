# `exec` finds the stand-in from where it lies, so that an installation can move.
up_from_bindir = get_option('bindir').startswith('/') ? get_option('prefix') : '.'
foreach folder : get_option('bindir').startswith('/') ? [] : get_option('bindir').split('/')
  up_from_bindir = up_from_bindir / '..'
endforeach

system_sources = []
if host_machine.system() == 'linux'
  system_sources += 'exec.c'
elif host_machine.system() == 'windows'
  system_sources += import('windows').compile_resources('utf8.rc', depend_files: 'utf8.manifest')
endif

ptxtool = executable(
  'ptxtool',
  'allocator.c',
  'bindgen.c',
  'cfg.c',
  'check.c',
  'cpu_options.c',
  'explain.c',
  'extract.c',
  'fatbin.c',
  'fmt.c',
  'functions.c',
  'input.c',
  'link.c',
  'lint.c',
  'load.c',
  'ls.c',
  'main.c',
  'options.c',
  'output.c',
  'ptxas_flags.c',
  'replace.c',
  'report.c',
  'requires.c',
  'run/argument.c',
  'run/array.c',
  'run/npy.c',
  'run/profile.c',
  'run/results.c',
  'run/run.c',
  'settings.c',
  tool_common,
  system_sources,
  c_args: ['-D_DEFAULT_SOURCE', '-D_DARWIN_C_SOURCE', '-DINSTALLED_STAND_IN="@0@"'.format(up_from_bindir / stand_in_folder)],
  dependencies: libptx_dep,
  install: true,
)
