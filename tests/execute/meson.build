test('accesses', executable('test_accesses', 'test_accesses.c', dependencies: harness), suite: 'execute', timeout: 120)
test('cpu', executable('test_cpu', 'test_cpu.c', dependencies: harness), suite: 'execute', timeout: 120)
test('vectors', executable('test_vectors', 'test_vectors.c', 'sweep.c', dependencies: harness), suite: 'execute', timeout: 120)

mpfr = dependency('mpfr', required: get_option('tests'))
if mpfr.found()
  test('mpfr', executable('test_mpfr', 'test_mpfr.c', 'sweep.c', dependencies: [harness, mpfr]), suite: 'execute', timeout: 120)
endif

script_tests += [['execute', 'execute/test_toolkit.py']]
