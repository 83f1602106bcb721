/* Tensor maps. */
#include "driver.h"

enum {
    MAP_ALIGNMENT = 64
};

/* Takes what both kinds have. */
static CUresult take_tensor(ptx_tensor_layout *layout, const cuuint64_t *dimensions,
                            const cuuint64_t *strides, const cuuint32_t *steps) {
    TRY(initialized());
    REQUIRE(layout->rank >= 1 && layout->rank <= PTX_MAX_TENSOR_RANK && dimensions && steps &&
            (strides || layout->rank == 1));
    for (unsigned axis = 0; axis < layout->rank; axis++) {
        REQUIRE(steps[axis]);
        layout->dimensions[axis] = dimensions[axis];
        layout->steps[axis] = steps[axis];
        if (axis)
            layout->strides[axis - 1] = strides[axis - 1];
    }
    return CUDA_SUCCESS;
}

static CUresult encode(CUtensorMap *map, const ptx_tensor_layout *layout) {
    if (!map || (uintptr_t)map % MAP_ALIGNMENT)
        return explain(CUDA_ERROR_INVALID_VALUE, "a CUtensorMap must be aligned to %d bytes",
                       MAP_ALIGNMENT);
    ptx_diagnostics *list = new_list();
    return conclude(ptx_encode_tensor_map(the_device, layout, list, map), list);
}

ENTRY cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                             void *address, const cuuint64_t *dimensions, const cuuint64_t *strides,
                             const cuuint32_t *box, const cuuint32_t *steps,
                             CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                             CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    ptx_tensor_layout layout = {sizeof layout,
                                (uintptr_t)address,
                                (ptx_tensor_type)type,
                                rank,
                                .swizzle = (ptx_tensor_swizzle)swizzle,
                                .interleave_bytes = 16 * interleave,
                                .fills_nan = fill};
    TRY(take_tensor(&layout, dimensions, strides, steps));
    REQUIRE(box && promotion <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
    memcpy(layout.box, box, rank * sizeof *box);
    return encode(map, &layout);
}

ENTRY cuTensorMapEncodeIm2col(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                              void *address, const cuuint64_t *dimensions,
                              const cuuint64_t *strides, const int *lower, const int *upper,
                              cuuint32_t channels, cuuint32_t pixels, const cuuint32_t *steps,
                              CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                              CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    ptx_tensor_layout layout = {sizeof layout,
                                (uintptr_t)address,
                                (ptx_tensor_type)type,
                                rank,
                                .box = {channels, pixels},
                                .swizzle = (ptx_tensor_swizzle)swizzle,
                                .interleave_bytes = 16 * interleave,
                                .fills_nan = fill,
                                .is_im2col = true};
    TRY(take_tensor(&layout, dimensions, strides, steps));
    REQUIRE(lower && upper && promotion <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
    for (unsigned axis = 0; axis + 2 < rank; axis++) {
        layout.lower_corner[axis] = lower[axis];
        layout.upper_corner[axis] = upper[axis];
    }
    return encode(map, &layout);
}

/* The CPU device's maps begin with their address. */
ENTRY cuTensorMapReplaceAddress(CUtensorMap *map, void *address) {
    REQUIRE(map && (uintptr_t)address % 16 == 0);
    memcpy(map, &address, sizeof address);
    return CUDA_SUCCESS;
}
