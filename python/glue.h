/* What the Python package needs of C, beyond the public API. */
#ifndef PTXPY_GLUE_H
#define PTXPY_GLUE_H

#include <ptx/ptx.h>

/* Locates and emits an instruction, and gives the builder's status, for the cost of one call from
 * Python. `operands` holds the bytes of `count` values, at any alignment. */
ptx_status ptxpy_emit(ptx_builder *b, const char *file, uint32_t line, const char *mnemonic,
                      const char *operands, size_t count);

/* DLPack's DLTensor, which is what the capsule of an array's __dlpack__ points to. */
typedef struct ptxpy_tensor {
    char *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t type_code, type_bits;
    uint16_t type_lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} ptxpy_tensor;

#endif
