foreach name : ['locale', 'misuse', 'resources', 'threads']
  test(
    name,
    executable(
      'test_' + name,
      ['test_@0@.c'.format(name), 'pipeline.c'],
      dependencies: [harness, dependency('threads')],
    ),
    suite: 'embedding',
    timeout: 120,
  )
endforeach

script_tests += [['embedding', 'embedding/test_null.py'], ['embedding', 'embedding/test_layers.py']]
