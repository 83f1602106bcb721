if has_cuda_h
  test(
    'stand-in',
    executable('test_stand_in', 'test_stand_in.c', c_args: cuda_h, link_with: stand_in, dependencies: harness),
    suite: 'cuda-driver',
  )
endif
script_tests += [['cuda-driver', 'cuda-driver/test_exec.py']]
