# Takes ptxas from $PTXAS, and is skipped where that is not set.
test(
  'differential',
  python,
  args: ['-B', meson.current_source_dir(), '--ptxtool', ptxtool, '--count', '4000'],
  suite: 'ptxas',
  timeout: 600,
)
