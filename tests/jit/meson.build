cuda_home = get_option('toolkit')
fake_arguments = []
if cc.has_header_symbol('cuda.h', 'cuLaunchKernelEx', args: ['-isystem', cuda_home / 'include'])
  fake_arguments = ['-DHAVE_CUDA_H', '-isystem', cuda_home / 'include']
endif

# Named as the real one is, so that a library path can put it in that one's place.
fake_cuda = shared_library(
  'cuda',
  'fake_cuda.c',
  generated_headers,
  soversion: '1',
  c_args: fake_arguments,
  include_directories: [public_includes, private_includes],
)
old_cuda = shared_library('old_cuda', 'old_cuda.c')

jit_fixture = declare_dependency(
  sources: files('fixture.c'),
  compile_args: ['-DFAKE_CUDA="@0@"'.format(fake_cuda.full_path()), '-DOLD_CUDA="@0@"'.format(old_cuda.full_path())],
  include_directories: include_directories('.'),
  link_with: fake_cuda,
  dependencies: harness,
)
foreach name : ['device', 'load', 'launch']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: jit_fixture)
  test('jit ' + name, program, suite: 'jit', depends: old_cuda)
endforeach

script_env.set('FAKE_CUDA', fake_cuda.full_path())
script_env.set('CUDA_STUB', cuda_home / 'lib64/stubs/libcuda.so')
script_tests += [
  ['jit', 'jit/test_real_driver.py'],
  ['gpu', 'jit/test_gpu.py'],
]
