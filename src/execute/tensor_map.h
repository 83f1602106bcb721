/* The CPU device's own encoding of a tensor map. */
#ifndef PTXI_EXECUTE_TENSOR_MAP_H
#define PTXI_EXECUTE_TENSOR_MAP_H

#include <ptx/tensor_map.h>

enum {
    /* What a copy puts in each 16 bits outside a tensor: a NaN of every floating-point type. */
    PTXI_NAN_FILL = 0x7FF7
};

/* As tensormap.replace numbers them, which is not as the driver does. */
typedef enum ptxi_map_type {
    PTXI_TENSOR_U8,
    PTXI_TENSOR_U16,
    PTXI_TENSOR_U32,
    PTXI_TENSOR_S32,
    PTXI_TENSOR_U64,
    PTXI_TENSOR_S64,
    PTXI_TENSOR_F16,
    PTXI_TENSOR_F32,
    PTXI_TENSOR_F32_FTZ,
    PTXI_TENSOR_F64,
    PTXI_TENSOR_BF16,
    PTXI_TENSOR_TF32,
    PTXI_TENSOR_TF32_FTZ,
    PTXI_TENSOR_B4X16,
    PTXI_TENSOR_B4X16_P64,
    PTXI_TENSOR_B6X16_P32
} ptxi_map_type;

/* Kernels build maps with tensormap.replace on zeroed memory, so 0 is each member's default. */
typedef struct ptxi_tensor_map {
    uint64_t address;
    uint64_t unused; /* Triton clears a bit here, to work around a driver's bug. */
    uint64_t strides[4];
    uint32_t last_index[5]; /* One less than each dimension, which may be 2^32. */
    uint16_t box[5];        /* For im2col: channels, then pixels. */
    int16_t lower[3], upper[3];
    uint8_t steps[5];
    uint8_t last_axis; /* One less than the rank. */
    uint8_t type;
    uint8_t interleave;
    uint8_t swizzle;   /* 1, 2 or 3 for 32, 64 or 128 bytes. */
    uint8_t atomicity; /* 0 for 16 bytes, 1 for 32, 2 for 32 with a flip, and 3 for 64. */
    uint8_t fills_nan;
    uint8_t is_im2col;
    uint8_t spare[26];
} ptxi_tensor_map;

_Static_assert(sizeof(ptxi_tensor_map) == PTX_TENSOR_MAP_BYTES,
               "kernels copy it as that many bytes");

/* Of a layout that has been checked. */
ptxi_tensor_map ptxi_encode_tensor_map(const ptx_tensor_layout *layout);

/* Where a swizzle of 32, 64 or 128 bytes (mode 1, 2 or 3) moves the byte at a shared address. It
 * exchanges units of 2^unit_bits bytes within each row of 128. */
static inline uint64_t ptxi_swizzle(uint64_t address, unsigned mode, unsigned unit_bits) {
    unsigned bits = mode + 4 - unit_bits;
    return mode ? address ^ (address >> 7 & ((1U << bits) - 1)) << unit_bits : address;
}

#endif
