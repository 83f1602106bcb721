foreach name : ['constants', 'errors', 'input', 'names']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [reading, dependency('threads')])
  test(name, program, suite: 'read', timeout: 300)
endforeach
