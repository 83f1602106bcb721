# Each takes ptxas from $PTXAS, and is skipped where that is not set.
foreach source, count : {'forms': '4000', 'modules': '600', 'rules': '1000'}
  test(
    'differential ' + source,
    python,
    args: ['-B', meson.current_source_dir(), source, '--ptxtool', ptxtool, '--count', count],
    suite: 'ptxas',
    timeout: 600,
  )
endforeach
