foreach name : ['cases', 'messages', 'queries', 'requirements']
  test(
    name,
    executable(
      'test_' + name,
      'test_@0@.c'.format(name),
      c_args: '-DCASES_FOLDER="@0@"'.format(meson.current_source_dir() / 'cases'),
      dependencies: harness,
    ),
    suite: 'isa',
  )
endforeach
