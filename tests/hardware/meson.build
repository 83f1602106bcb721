# With no GPU, the checked CPU device takes its place: it must find nothing, and give the same bits.
test(
  'probes',
  ptxtool,
  args: ['exec', '--', python.full_path(), '-B', meson.current_source_dir(), '--ptxtool', ptxtool, '--every', '23'],
  suite: 'execute',
  depends: stand_in,
  timeout: 600,
)
