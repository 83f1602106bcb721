test('render', executable('test_render', 'test_render.c', dependencies: reading), suite: 'render')
