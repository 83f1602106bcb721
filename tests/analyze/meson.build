foreach name : ['flow', 'lint', 'number']
  test(
    'analyze ' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), include_directories: private_includes, dependencies: harness),
    workdir: meson.current_source_dir(),
    suite: 'analyze',
  )
endforeach
script_tests += [['analyze', 'analyze/test_verbs.py']]
