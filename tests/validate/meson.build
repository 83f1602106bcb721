test('rules', executable('test_rules', 'test_rules.c', dependencies: harness), suite: 'validate')
