test(
  'rules',
  executable(
    'test_rules',
    'test_rules.c',
    c_args: '-DCASES_FOLDER="@0@"'.format(meson.current_source_dir() / 'cases'),
    dependencies: harness,
  ),
  suite: 'validate',
)

# Skipped unless $PTXAS names a ptxas.
test(
  'modules',
  python,
  args: ['-B', files('compare_modules.py'), '--ptxtool', ptxtool, '--count', '600'],
  suite: 'ptxas',
  timeout: 600,
)
