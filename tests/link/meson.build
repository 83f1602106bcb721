test('link', executable('test_link', 'test_link.c', dependencies: harness), suite: 'link', timeout: 120)
script_programs += executable('interop', 'interop.c', dependencies: libptx_dep)
script_tests += [['link', 'link/test_link.py']]
