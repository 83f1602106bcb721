reading = declare_dependency(
  link_with: static_library('reading', 'reading.c', dependencies: harness),
  include_directories: include_directories('.'),
  dependencies: harness,
)

test('walk', executable('test_walk', 'test_walk.c', dependencies: reading), suite: 'model')
