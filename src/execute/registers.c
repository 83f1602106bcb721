/* The slower ways to a warp's registers. */
#include "execute/warp.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "device memory is host memory");

const ptxi_arg *ptxi_arg_named(const ptxi_op *op, const char *name) {
    const ptxi_decoded *decoded = op->decoded;
    for (const ptxi_arg *arg = decoded->args; arg < decoded->args + decoded->arg_count; arg++)
        if (*arg->name == *name && strcmp(arg->name, name) == 0)
            return arg;
    return NULL;
}

uint64_t ptxi_named_value(const ptxi_warp *w, const ptxi_op *op, const char *name, unsigned lane,
                          uint64_t otherwise) {
    const ptxi_arg *arg = ptxi_arg_named(op, name);
    return arg ? ptxi_arg_value(w, arg, lane) : otherwise;
}

void ptxi_get_bytes(const ptxi_warp *w, ptxi_ref ref, unsigned lane, void *bytes, size_t size) {
    uint64_t halves[2] = {ptxi_get(w, ref, lane), 0};
    if (ref.bits > 64)
        halves[1] = ptxi_get(w, ptxi_high_half(ref), lane);
    memcpy(bytes, halves, size);
}

void ptxi_set_bytes(const ptxi_warp *w, ptxi_ref ref, unsigned lane, const void *bytes, size_t size,
                    bool is_signed) {
    uint64_t halves[2] = {0, 0};
    memcpy(halves, bytes, size);
    if (is_signed && size && size <= sizeof halves[0]) {
        halves[0] = (uint64_t)ptxi_sign_extend(halves[0], 8 * (unsigned)size);
        halves[1] = (int64_t)halves[0] < 0 ? UINT64_MAX : 0;
    }
    ptxi_set(w, ref, lane, halves[0]);
    if (ref.bits > 64)
        ptxi_set(w, ptxi_high_half(ref), lane, halves[1]);
}

ptxi_mask ptxi_lanes_like(const ptxi_warp *w, ptxi_ref ref, unsigned lane, ptxi_mask mask) {
    const char *lanes = ptxi_lanes_at(w, ref.at);
    size_t width = ref.bits > 32 ? sizeof(uint64_t) : sizeof(uint32_t);
    if (memcmp(lanes, lanes + width, (PTXI_LANES - 1) * width) == 0)
        return mask;
    PTXI_EACH_LANE (other, mask)
        mask ^= (ptxi_mask)(ptxi_get(w, ref, other) != ptxi_get(w, ref, lane)) << other;
    return mask;
}
