test('print', executable('test_print', 'test_print.c', dependencies: harness, include_directories: private_includes), suite: 'support')
