foreach name : ['listing', 'bindings']
  test('inspect ' + name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: harness), suite: 'inspect')
endforeach
