/* Compiles only if jit/gpu/cuda_abi.h agrees with cuda.h. */
#include "jit/gpu/cuda_abi.h"

#include <cuda.h>

#define X(name, value) _Static_assert((int)(name) == (value), #name);
PTXI_CUDA_CONSTANTS(X)
#undef X

#define X(name, ...)                                                                               \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), ptxi_cu_result(__VA_ARGS__)),    \
                   #name);
PTXI_CUDA_FUNCTIONS(X)
#undef X

#define SAME_PLACE(theirs, their_member, ours, our_member)                                         \
    _Static_assert(sizeof(theirs) == sizeof(ours) &&                                               \
                       offsetof(theirs, their_member) == offsetof(ours, our_member),               \
                   #their_member)
SAME_PLACE(CUlaunchConfig, gridDimZ, ptxi_cu_launch_config, grid.z);
SAME_PLACE(CUlaunchConfig, blockDimX, ptxi_cu_launch_config, block.x);
SAME_PLACE(CUlaunchConfig, sharedMemBytes, ptxi_cu_launch_config, shared_bytes);
SAME_PLACE(CUlaunchConfig, hStream, ptxi_cu_launch_config, stream);
SAME_PLACE(CUlaunchConfig, attrs, ptxi_cu_launch_config, attributes);
SAME_PLACE(CUlaunchConfig, numAttrs, ptxi_cu_launch_config, attribute_count);
SAME_PLACE(CUlaunchAttribute, value.clusterDim.z, ptxi_cu_launch_attribute, value.cluster.z);
