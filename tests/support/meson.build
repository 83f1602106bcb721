test('diagnostics', executable('test_diagnostics', 'test_diagnostics.c', dependencies: harness), suite: 'support')
