# `meson test -C build --benchmark --verbose` runs these. docs/performance.md has the figures.
timing = declare_dependency(link_with: static_library('timing', 'timing.c'), dependencies: libptx_dep)

toolkit = get_option('toolkit')
baseline = []
foreach folder : [toolkit / 'lib', toolkit / 'lib64']
  archive = folder / 'libnvptxcompiler_static.a'
  if import('fs').exists(archive)
    baseline = declare_dependency(
      compile_args: ['-DHAVE_NVPTXCOMPILER', '-isystem', toolkit / 'include'],
      link_args: [archive, '-lstdc++', '-lm', '-pthread'],
    )
  endif
endforeach

benchmark('latency', executable('latency', 'latency.c', dependencies: [timing, baseline]))
benchmark('building', executable('building', 'building.c', dependencies: timing))
benchmark('linking', executable('linking', 'linking.c', dependencies: timing))
benchmark('running', executable('running', 'running.c', dependencies: timing), args: files('kernels.ptx'), timeout: 300)
executable('throughput', 'throughput.c', dependencies: timing)

# Made only on request, since it needs a static C library.
executable(
  'footprint',
  'footprint.c',
  dependencies: libptx_dep,
  link_args: ['-static', '-s', '-Wl,--gc-sections'],
  build_by_default: false,
)
