/* Instructions in which the lanes of a member mask exchange values. They may come from different
 * operations and different calls, so each lane's operands are gathered before any result is made.
 */
#ifndef PTXI_EXECUTE_OPS_EXCHANGE_H
#define PTXI_EXECUTE_OPS_EXCHANGE_H

#include "execute/warp.h"

enum {
    PTXI_EXCHANGED_SOURCES = 3
};

typedef struct ptxi_exchange {
    const ptxi_modes *modes;
    ptxi_mask lanes; /* Those that take part. */
    ptxi_mask members[PTXI_LANES];
    uint64_t in[PTXI_EXCHANGED_SOURCES][PTXI_LANES]; /* The sources but for the member mask. */
    uint64_t out[PTXI_LANES];
    ptxi_mask second;           /* The result after `|`. */
    uint8_t source[PTXI_LANES]; /* Of shfl: the lane that each asked for. */
} ptxi_exchange;

#define PTXI_COLLECTIVE(name)                                                                      \
    static void exchange_##name(ptxi_exchange *x);                                                 \
    const ptxi_semantics ptxi_runs_##name = {.collective = exchange_##name};                       \
    static void exchange_##name(ptxi_exchange *x)

static inline ptx_modifier ptxi_shuffle_mode(const ptxi_modes *modes) {
    return ptxi_has(modes, PTX_UP)     ? PTX_UP
           : ptxi_has(modes, PTX_DOWN) ? PTX_DOWN
           : ptxi_has(modes, PTX_BFLY) ? PTX_BFLY
                                       : PTX_IDX;
}

/* A shuffle's source lane. Where that is out of range, returns false and leaves the lane's own. */
static inline bool ptxi_shuffle_source(ptx_modifier mode, int lane, uint32_t b, uint32_t c,
                                       int *source) {
    int offset = (int)(b & 31);
    int segment = (int)(c >> 8 & 31);
    int limit = (lane & segment) | ((int)(c & 31) & ~segment);
    int wanted = mode == PTX_UP     ? lane - offset
                 : mode == PTX_DOWN ? lane + offset
                 : mode == PTX_BFLY ? lane ^ offset
                                    : (lane & segment) | (offset & ~segment);
    bool is_in_range = mode == PTX_UP ? wanted >= limit : wanted <= limit;
    *source = is_in_range ? wanted : lane;
    return is_in_range;
}

#endif
