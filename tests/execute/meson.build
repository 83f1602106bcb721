test('accesses', executable('test_accesses', 'test_accesses.c', dependencies: harness), suite: 'execute', timeout: 120)
test('cpu', executable('test_cpu', 'test_cpu.c', dependencies: harness), suite: 'execute', timeout: 120)
test('vectors', executable('test_vectors', 'test_vectors.c', 'sweep.c', dependencies: harness), suite: 'execute', timeout: 120)

# A device takes the widest vectors that its host has, so these hide AVX-512 to reach AVX2.
if 'avx512' in vector_sets and host_machine.system() == 'linux' and get_option('default_library') != 'shared'
  foreach name, files : {'accesses': ['test_accesses.c'], 'vectors': ['test_vectors.c', 'sweep.c']}
    narrower = executable(name + '_avx2', files, 'without_avx512.c', dependencies: harness, link_args: '-Wl,--wrap=ptxi_vector_set_at')
    test(name + '_avx2', narrower, suite: 'execute', timeout: 120)
  endforeach
endif

mpfr = dependency('mpfr', required: get_option('tests'))
if mpfr.found()
  test('mpfr', executable('test_mpfr', 'test_mpfr.c', 'sweep.c', dependencies: [harness, mpfr]), suite: 'execute', timeout: 120)
endif

script_tests += [['execute', 'execute/test_toolkit.py']]
