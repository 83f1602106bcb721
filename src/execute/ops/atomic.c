/* Atomic operations. */
#include "execute/check/hooks.h"
#include "execute/ops/scalar.h"

static uint64_t combine_floats(ptx_modifier operation, ptx_modifier type, uint64_t old,
                               uint64_t value, bool flushes) {
    ptxi_format format = ptxi_format_of(type);
    unsigned bits = ptx_type_bits(type) / ptx_type_lanes(type);
    uint64_t result = 0;
    for (unsigned i = 0; i < ptx_type_lanes(type); i++) {
        uint64_t a = ptxi_element(old, bits, i);
        uint64_t b = ptxi_element(value, bits, i);
        double x = ptxi_decode_float(format, flushes ? ptxi_flush(format, a) : a);
        double y = ptxi_decode_float(format, flushes ? ptxi_flush(format, b) : b);
        uint64_t own = ptxi_encode(
            format, operation == PTX_ADD ? x + y : ptxi_pick_float(x, y, operation == PTX_MAX),
            (ptxi_rounding){0});
        result |= (flushes ? ptxi_flush(format, own) : own) << (i * bits);
    }
    return result;
}

uint64_t ptxi_combine(ptx_modifier operation, ptx_modifier type, uint64_t old, uint64_t value,
                      bool flushes) {
    if (operation != PTX_EXCH && ptx_type_kind_of(type) == PTX_TYPE_FLOAT)
        return combine_floats(operation, type, old, value, flushes);
    unsigned bits = ptx_type_bits(type);
    bool is_signed = ptx_type_is_signed(type);
    switch (operation) {
    case PTX_ADD:
        return old + value;
    case PTX_AND:
        return old & value;
    case PTX_OR:
        return old | value;
    case PTX_XOR:
        return old ^ value;
    case PTX_INC:
        return old >= value ? 0 : old + 1;
    case PTX_DEC:
        return !old || old > value ? value : old - 1;
    case PTX_MIN:
    case PTX_MAX:
        return ptxi_compare_integers(operation == PTX_MIN ? PTX_LT : PTX_GT,
                                     (uint64_t)ptxi_extend(old, bits, is_signed),
                                     (uint64_t)ptxi_extend(value, bits, is_signed), is_signed)
                   ? old
                   : value;
    default:
        return value;
    }
}

/* Sets *expected to what was there. */
// NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes there.
static bool compare_and_swap(uint8_t *bytes, unsigned bits, uint64_t *expected, uint64_t value) {
#define SWAP(type)                                                                                 \
    do {                                                                                           \
        type seen = (type)*expected;                                                               \
        bool is_done = __atomic_compare_exchange_n((type *)bytes, &seen, (type)value, false,       \
                                                   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);            \
        *expected = seen;                                                                          \
        return is_done;                                                                            \
    } while (false)
    if (bits == 16)
        SWAP(uint16_t);
    if (bits == 32)
        SWAP(uint32_t);
    SWAP(uint64_t);
#undef SWAP
}

uint64_t ptxi_reduce_in_place(uint8_t *bytes, ptx_modifier operation, ptx_modifier type,
                              uint64_t value, bool flushes) {
    unsigned bits = ptx_type_bits(type);
    uint64_t old = bits == 16   ? __atomic_load_n((uint16_t *)bytes, __ATOMIC_RELAXED)
                   : bits == 32 ? __atomic_load_n((uint32_t *)bytes, __ATOMIC_RELAXED)
                                : __atomic_load_n((uint64_t *)bytes, __ATOMIC_RELAXED);
    while (!compare_and_swap(bytes, bits, &old, ptxi_combine(operation, type, old, value, flushes)))
        continue;
    return old;
}

/* For exch and cas of .b128. `value` is followed by cas's new value. */
static void exchange_wide(ptxi_actor by, uint8_t *bytes, const ptxi_arg *result,
                          const ptxi_arg *value) {
    bool compares = by.op->decoded->modes->operation == PTX_CAS;
    uint64_t old[2];
    uint64_t expected[2];
    uint64_t replacement[2];
    ptxi_get_bytes(by.w, *value->refs, by.lane, expected, sizeof expected);
    ptxi_get_bytes(by.w, *value[compares].refs, by.lane, replacement, sizeof replacement);
    pthread_mutex_lock(&by.w->worker->launch->lock);
    memcpy(old, bytes, sizeof old);
    if (!compares || memcmp(old, expected, sizeof old) == 0)
        memcpy(bytes, replacement, sizeof replacement);
    pthread_mutex_unlock(&by.w->worker->launch->lock);
    if (result)
        ptxi_set_bytes(by.w, *result->refs, by.lane, old, sizeof old, false);
    ptxi_note_poll(by.w, old[0], old[1]);
}

/* .f32 flushes its subnormals in global memory, and not in shared. */
static void update(ptxi_actor by, ptxi_pointer pointer, uint8_t *bytes, const ptxi_arg *result,
                   const ptxi_arg *value) {
    const ptxi_modes *modes = by.op->decoded->modes;
    bool is_global = pointer.space <= PTXI_GLOBAL && ptxi_space_at(pointer.address) == PTXI_GLOBAL;
    bool flushes = modes->types[0] == PTX_F32 && is_global && !ptxi_has(modes, PTX_NOFTZ);
    uint64_t olds[8];
    for (size_t i = 0; i < value->count; i++, bytes += modes->bits / 8) {
        olds[i] = ptxi_low_bits(ptxi_get(by.w, value->refs[i], by.lane), modes->bits);
        if (modes->operation == PTX_CAS)
            compare_and_swap(bytes, modes->bits, &olds[i],
                             ptxi_arg_value(by.w, value + 1, by.lane));
        else
            olds[i] =
                ptxi_reduce_in_place(bytes, modes->operation, modes->types[0], olds[i], flushes);
    }
    for (size_t i = 0; result && i < value->count; i++) {
        ptxi_set(by.w, result->refs[i], by.lane, olds[i]);
        ptxi_note_poll(by.w, pointer.address, olds[i]);
    }
}

/* atom, and red, which has no result. */
PTXI_HANDLER(atomic) {
    const ptxi_arg *result = op->decoded->args->is_address ? NULL : op->decoded->args;
    const ptxi_arg *address = op->decoded->args + (result != NULL);
    uint32_t total = op->decoded->modes->bits / 8 * address[1].count;
    PTXI_EACH_LANE (lane, mask) {
        ptxi_actor by = {w, op, lane};
        ptxi_pointer pointer = ptxi_pointer_of(w, address, lane);
        uint8_t *bytes = ptxi_touch(by, pointer, total, total, PTX_ACCESS_LOAD | PTX_ACCESS_STORE);
        if (!bytes)
            return NULL;
        if (op->decoded->modes->bits == 128)
            exchange_wide(by, bytes, result, address + 1);
        else
            update(by, pointer, bytes, result, address + 1);
        if (result && w->checks)
            ptxi_check_observation(by, bytes);
    }
    w->awaited = (ptxi_awaited){.op = op};
    return op + 1;
}
