cuda_home = get_option('toolkit')
cuda_h = ['-isystem', cuda_home / 'include']
has_cuda_h = cc.has_header_symbol('cuda.h', 'cuCtxGetDevice_v2', args: cuda_h) # That of CUDA 13.
if has_cuda_h
  static_library('cuda_agreement', 'cuda_agreement.c', generated_headers, c_args: cuda_h, include_directories: [public_includes, private_includes])
  script_env.set('CUDA_INCLUDE', cuda_home / 'include')
endif

stand_in_path = '-DSTAND_IN="@0@"'.format(stand_in.full_path())
faulty_cuda = shared_library(
  'faulty_cuda',
  'faulty_cuda.c',
  generated_headers,
  c_args: stand_in_path,
  include_directories: [public_includes, private_includes],
  dependencies: library_dependencies,
)
old_cuda = shared_library('old_cuda', 'old_cuda.c')

jit_fixture = declare_dependency(
  sources: files('fixture.c'),
  compile_args: [stand_in_path, '-DFAULTY_CUDA="@0@"'.format(faulty_cuda.full_path()), '-DOLD_CUDA="@0@"'.format(old_cuda.full_path())],
  include_directories: [include_directories('.'), private_includes],
  link_with: faulty_cuda,
  dependencies: harness,
)
foreach name : ['device', 'load', 'launch']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: jit_fixture)
  test('jit ' + name, program, suite: 'jit', depends: [old_cuda, stand_in])
endforeach

script_env.set('STAND_IN', stand_in.full_path())
script_env.set('FAULTY_CUDA', faulty_cuda.full_path())
script_env.set('CUDA_STUB', cuda_home / 'lib64/stubs/libcuda.so')
script_tests += [
  ['jit', 'jit/test_real_driver.py'],
  ['gpu', 'jit/test_gpu.py'],
]
