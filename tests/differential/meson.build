# Takes ptxas from $PTXAS or the path, and is skipped where there is none.
test(
  'differential',
  python,
  args: ['-B', meson.current_source_dir(), '--ptxtool', ptxtool, '--count', '4000'],
  suite: 'ptxas',
  timeout: 600,
)
