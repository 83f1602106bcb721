test('skim', executable('test_skim', 'test_skim.c', dependencies: harness), suite: 'skim', timeout: 120)
