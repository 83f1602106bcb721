test('rules', executable('test_rules', 'test_rules.c', dependencies: harness), suite: 'validate')
test('check', executable('test_check', 'test_check.c', dependencies: harness), suite: 'validate', timeout: 120)
