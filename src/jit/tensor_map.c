/* The rules that a tensor map's layout must keep, on any device. */
#include "jit/jit.h"
#include "support/misuse.h"

enum {
    ROW_ALIGNMENT = 16,
    MAX_BOX = 256,
    MAX_PIXELS = 1024,
    MAX_STEP = 8,
    PADDED_ROW = 128 /* In elements. */
};

static bool is_padded(ptx_tensor_type type) {
    return type == PTX_TENSOR_B4X16_P64 || type == PTX_TENSOR_B6X16_P32;
}

/* In shared memory. */
static unsigned element_bits(ptx_tensor_type type) {
    static const uint8_t bits[] = {8, 16, 32, 32, 64, 64, 16, 32, 64, 16, 32, 32, 32, 4, 8, 8};
    return bits[type];
}

static const char *fault_in_kind(const ptx_tensor_layout *l) {
    bool is_float = l->type >= PTX_TENSOR_F16 && l->type <= PTX_TENSOR_TF32_FTZ;
    if ((unsigned)l->type > PTX_TENSOR_B6X16_P32 ||
        (unsigned)l->swizzle > PTX_TENSOR_SWIZZLE_128_ATOM_64)
        return "the type or the swizzle is not a known one";
    if (l->interleave_bytes % 16 || l->interleave_bytes > 32)
        return "an interleave has 0, 16 or 32 bytes";
    if (l->rank < (l->interleave_bytes || l->is_im2col ? 3U : 1U) || l->rank > PTX_MAX_TENSOR_RANK)
        return "the rank must be from 1 to 5, and at least 3 with an interleave or im2col";
    if (l->interleave_bytes == 32 && l->swizzle != PTX_TENSOR_SWIZZLE_32)
        return "an interleave of 32 bytes needs a swizzle of 32";
    return l->fills_nan && !is_float ? "only floating-point elements can be filled with NaN" : NULL;
}

static const char *fault_in_tensor(const ptx_tensor_layout *l) {
    unsigned alignment = l->interleave_bytes == 32 || is_padded(l->type) ? 32 : ROW_ALIGNMENT;
    if (l->address % alignment)
        return "the address must be a multiple of 16, or of 32 where that is the interleave or "
               "elements are padded";
    for (unsigned axis = 0; axis < l->rank; axis++) {
        if (l->dimensions[axis] - 1 > UINT32_MAX)
            return "each dimension must be from 1 to 2^32";
        if (axis && (l->strides[axis - 1] % alignment || l->strides[axis - 1] >> 40))
            return "each stride must be below 2^40, and aligned as the address is";
    }
    unsigned multiple = is_padded(l->type) ? PADDED_ROW : l->type == PTX_TENSOR_B4X16 ? 2 : 1;
    return l->dimensions[0] % multiple ? "the first dimension must be even for 4-bit elements, and "
                                         "a multiple of 128 for padded ones"
                                       : NULL;
}

static const char *fault_in_box(const ptx_tensor_layout *l) {
    for (unsigned axis = 0; axis < l->rank; axis++) {
        if (l->steps[axis] > MAX_STEP)
            return "each step must be at most 8";
        if ((!l->is_im2col || axis < 2) &&
            l->box[axis] - 1 >= (l->is_im2col && axis ? MAX_PIXELS : MAX_BOX))
            return "a box must have from 1 to 256 elements along each axis, or up to 1024 pixels";
    }
    unsigned row_bits = l->box[0] * element_bits(l->type);
    unsigned width = ROW_ALIGNMENT
                     << (l->swizzle < PTX_TENSOR_SWIZZLE_128 ? l->swizzle : PTX_TENSOR_SWIZZLE_128);
    if (is_padded(l->type) && l->box[0] != PADDED_ROW)
        return "a box of padded elements must have rows of 128";
    if (!l->interleave_bytes && row_bits % (8 * ROW_ALIGNMENT))
        return "a row of the box must be a multiple of 16 bytes";
    return !l->interleave_bytes && l->swizzle && row_bits > 8 * width
               ? "a row of the box must be no wider than the swizzle"
               : NULL;
}

/* The corners share 16 bits among their axes. */
static const char *fault_in_corners(const ptx_tensor_layout *l) {
    for (unsigned axis = 0; l->is_im2col && axis + 2 < l->rank; axis++) {
        int32_t reach = 1 << (16 / (l->rank - 2) - 1);
        int32_t lower = l->lower_corner[axis];
        int32_t upper = l->upper_corner[axis];
        if (lower < -reach || lower >= reach || upper < -reach || upper >= reach)
            return "a corner must fit in 16, 8 or 5 signed bits, for a rank of 3, 4 or 5";
        if ((int64_t)l->dimensions[axis + 1] + upper <= lower)
            return "the corners leave an empty bounding box";
    }
    return NULL;
}

static const char *fault_in(const ptx_tensor_layout *layout) {
    const char *fault = fault_in_kind(layout);
    fault = fault ? fault : fault_in_tensor(layout);
    fault = fault ? fault : fault_in_box(layout);
    return fault ? fault : fault_in_corners(layout);
}

ptx_status ptx_encode_tensor_map(const ptx_device *device, const ptx_tensor_layout *layout,
                                 ptx_diagnostics *diagnostics, void *map) {
    ptx_tensor_layout chosen;
    ptxi_report report = {.list = diagnostics};
    if (!device || !layout || !map ||
        !PTXI_TAKE_OPTIONS(diagnostics, ptx_tensor_layout, &chosen, layout))
        return PTX_ERROR_ARGUMENT;
    for (size_t axis = 0; axis < PTX_MAX_TENSOR_RANK; axis++)
        chosen.steps[axis] += !chosen.steps[axis];
    const char *fault = fault_in(&chosen);
    if (fault) {
        ptxi_error(&report, PTXI_NOWHERE, PTXI_CODE_TENSOR_LAYOUT,
                   "no tensor map has this layout: %s", fault);
        return ptxi_outcome(&report, PTX_ERROR_ARGUMENT);
    }
    ptx_status status = ptxi_enter(device, &report);
    return status == PTX_OK ? ptxi_leave(device, device->backend->encode_tensor_map(device, &chosen,
                                                                                    &report, map))
                            : status;
}
