foreach name : ['messages', 'queries', 'requirements']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: harness), suite: 'isa')
endforeach
