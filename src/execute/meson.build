sources += files(
  'address.c', 'async.c', 'call.c', 'cluster.c', 'deadlock.c', 'findings.c', 'groups.c',
  'launch.c', 'machine.c', 'memory.c', 'profile.c', 'registers.c', 'schedule.c', 'services.c',
  'trace.c', 'vectors.c', 'wording.c',
  'check/access.c', 'check/clock.c', 'check/conflict.c', 'check/fences.c', 'check/lifetime.c', 'check/mbarriers.c',
  'check/order.c', 'check/races.c', 'check/release.c', 'check/shadow.c', 'check/tasks.c',
  'check/undefined.c', 'check/undefined_memory.c', 'check/undefined_rules.c', 'check/warps.c',
  'lower/image.c', 'lower/operands.c', 'lower/order.c', 'lower/routine.c', 'lower/slots.c',
  'lower/variables.c',
  'matrix/fragment.c', 'matrix/mma.c', 'matrix/product.c', 'matrix/rows.c', 'matrix/rule.c',
  'matrix/tcgen05.c', 'matrix/tensor_memory.c', 'matrix/tile.c', 'matrix/wgmma.c',
  'ops/atomic.c', 'ops/barrier.c', 'ops/bits.c', 'ops/compare.c', 'ops/convert.c', 'ops/copy.c',
  'ops/exchange.c', 'ops/float.c', 'ops/integer.c', 'ops/load_store.c', 'ops/mbarrier.c',
  'ops/move.c', 'ops/scalar.c', 'ops/tensor.c', 'ops/video.c', 'ops/warp.c',
)
library_dependencies += [dependency('threads'), cc.find_library('m', required: false)]

# The vector handlers, once for each kind of host. vectors.c chooses among them at run time.
vector_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mbmi', '-mbmi2', '-mpopcnt']
  avx512 = ['-mavx512f', '-mavx512vl', '-mavx512dq', '-mavx512bw', '-mprefer-vector-width=512']
  vector_sets += {'avx2': ['-DPTXI_AVX2', avx2]}
  if host_machine.system() != 'windows' # There gcc does not align the stack for wide registers.
    vector_sets += {'avx512': ['-DPTXI_AVX512', avx2, avx512]}
  endif
endif
# gcc would turn a loop that copies a register into a memcpy of narrower pieces.
no_memcpy = cc.get_supported_arguments('-fno-tree-loop-distribute-patterns')
foreach name, flags : vector_sets
  library_objects += static_library(
    name,
    files('vector/dot.c', 'vector/float.c', 'vector/integer.c', 'vector/load.c', 'vector/locate.c', 'vector/move.c', 'vector/store.c'),
    generated_headers,
    private_headers,
    include_directories: [public_includes, private_includes],
    implicit_include_directories: false,
    c_args: [flags, library_arguments, no_memcpy, '-fno-math-errno', '-fno-trapping-math'],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ).extract_all_objects(recursive: false)
endforeach
