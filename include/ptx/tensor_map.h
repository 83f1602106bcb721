/* Tensor maps, which tell cp.async.bulk.tensor where a tensor lies and how to cut it into boxes. */
#ifndef PTX_TENSOR_MAP_H
#define PTX_TENSOR_MAP_H

#include <ptx/jit.h>

PTX_BEGIN_DECLS

#define PTX_TENSOR_MAP_BYTES 128
#define PTX_MAX_TENSOR_RANK 5

/* With the values of the driver's CUtensorMapDataType. */
typedef enum ptx_tensor_type {
    PTX_TENSOR_U8 = 0,
    PTX_TENSOR_U16 = 1,
    PTX_TENSOR_U32 = 2,
    PTX_TENSOR_S32 = 3,
    PTX_TENSOR_U64 = 4,
    PTX_TENSOR_S64 = 5,
    PTX_TENSOR_F16 = 6,
    PTX_TENSOR_F32 = 7,
    PTX_TENSOR_F64 = 8,
    PTX_TENSOR_BF16 = 9,
    PTX_TENSOR_F32_FTZ = 10,
    PTX_TENSOR_TF32 = 11,
    PTX_TENSOR_TF32_FTZ = 12,
    PTX_TENSOR_B4X16 = 13,
    PTX_TENSOR_B4X16_P64 = 14,
    PTX_TENSOR_B6X16_P32 = 15
} ptx_tensor_type;

/* With the values of CUtensorMapSwizzle. The numbers are bytes. */
typedef enum ptx_tensor_swizzle {
    PTX_TENSOR_SWIZZLE_NONE = 0,
    PTX_TENSOR_SWIZZLE_32 = 1,
    PTX_TENSOR_SWIZZLE_64 = 2,
    PTX_TENSOR_SWIZZLE_128 = 3,
    PTX_TENSOR_SWIZZLE_128_ATOM_32 = 4,
    PTX_TENSOR_SWIZZLE_128_ATOM_32_FLIP_8 = 5,
    PTX_TENSOR_SWIZZLE_128_ATOM_64 = 6
} ptx_tensor_swizzle;

/* Axis 0 is the contiguous one. */
typedef struct ptx_tensor_layout {
    size_t size;
    ptx_device_address address;
    ptx_tensor_type type;
    unsigned rank;
    uint64_t dimensions[PTX_MAX_TENSOR_RANK];  /* In elements. */
    uint64_t strides[PTX_MAX_TENSOR_RANK - 1]; /* In bytes, from axis 1 on. */
    uint32_t box[PTX_MAX_TENSOR_RANK];         /* For im2col: the channels, and then the pixels. */
    uint32_t steps[PTX_MAX_TENSOR_RANK]; /* From one element that is copied to the next. 0 is 1. */
    ptx_tensor_swizzle swizzle;
    unsigned interleave_bytes; /* 0, 16 or 32. */
    bool fills_nan;            /* What lies outside the tensor reads as NaN, and not as 0. */
    bool is_im2col;
    int32_t lower_corner[PTX_MAX_TENSOR_RANK - 2]; /* Of im2col's bounding box, from axis 1 on. */
    int32_t upper_corner[PTX_MAX_TENSOR_RANK - 2];
} ptx_tensor_layout;

/* Writes the PTX_TENSOR_MAP_BYTES of a map for that device, to pass to a kernel or to copy to its
 * memory. PTX_ERROR_ARGUMENT, with the rule in `diagnostics`, for a layout that no GPU takes. */
PTX_API ptx_status ptx_encode_tensor_map(const ptx_device *device, const ptx_tensor_layout *layout,
                                         ptx_diagnostics *diagnostics, void *map);

PTX_END_DECLS
#endif
