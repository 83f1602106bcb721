reading = declare_dependency(
  link_with: static_library('reading', 'reading.c', dependencies: harness),
  include_directories: include_directories('.'),
  dependencies: harness,
)

foreach name : ['facts', 'walk']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: reading), suite: 'model')
endforeach
