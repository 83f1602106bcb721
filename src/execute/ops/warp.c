/* What the lanes of a warp compute together. */
#include "execute/ops/exchange.h"
#include "execute/ops/scalar.h"

#include <math.h>

/* The lanes that one exchanges with, itself included. */
static ptxi_mask peers_of(const ptxi_exchange *x, unsigned lane) {
    return (x->members[lane] | 1U << lane) & x->lanes;
}

/* A lane that does not take part has no value to give, so the reader keeps its own. */
PTXI_COLLECTIVE(shuffle) {
    ptx_modifier mode = ptxi_shuffle_mode(x->modes);
    PTXI_EACH_LANE (lane, x->lanes) {
        int source = 0;
        x->second |= (ptxi_mask)ptxi_shuffle_source(mode, (int)lane, (uint32_t)x->in[1][lane],
                                                    (uint32_t)x->in[2][lane], &source)
                     << lane;
        x->source[lane] = (uint8_t)source;
        x->out[lane] = x->in[0][x->lanes >> source & 1 ? (unsigned)source : lane];
    }
}

PTXI_COLLECTIVE(vote) {
    ptxi_mask votes = 0;
    PTXI_EACH_LANE (lane, x->lanes)
        votes |= (ptxi_mask)x->in[0][lane] << lane;
    PTXI_EACH_LANE (lane, x->lanes) {
        ptxi_mask peers = peers_of(x, lane);
        ptxi_mask ayes = votes & peers;
        x->out[lane] = ptxi_has(x->modes, PTX_BALLOT) ? ayes
                       : ptxi_has(x->modes, PTX_ANY)
                           ? ayes != 0
                           : ayes == peers || (!ayes && ptxi_has(x->modes, PTX_UNI));
    }
}

PTXI_COLLECTIVE(synchronize_warp) {
    (void)x;
}

PTXI_COLLECTIVE(match) {
    PTXI_EACH_LANE (lane, x->lanes) {
        ptxi_mask equal = 0;
        PTXI_EACH_LANE (peer, peers_of(x, lane))
            equal |= (ptxi_mask)(x->in[0][peer] == x->in[0][lane]) << peer;
        bool is_unanimous = equal == peers_of(x, lane);
        x->second |= (ptxi_mask)is_unanimous << lane;
        x->out[lane] = is_unanimous || ptxi_has(x->modes, PTX_ANY) ? equal : 0;
    }
}

static uint64_t reduce_floats(const ptxi_modes *modes, const uint64_t *values, size_t count) {
    double result = NAN;
    for (size_t i = 0; i < count; i++) {
        double value = ptxi_as_float(values[i]);
        if (isnan(value) && ptxi_has(modes, PTX_PROPAGATE_NAN))
            return ptxi_float_result(NAN);
        result = ptxi_pick_float(result, ptxi_has(modes, PTX_ABS) ? fabs(value) : value,
                                 modes->operation == PTX_MAX);
    }
    return ptxi_float_result((float)result);
}

uint64_t ptxi_reduce_values(const ptxi_modes *modes, const uint64_t *values, size_t count) {
    if (modes->types[0] == PTX_F32)
        return reduce_floats(modes, values, count);
    uint64_t result = values[0];
    for (size_t i = 1; i < count; i++)
        result =
            ptxi_combine(modes->operation, modes->types[0], (uint32_t)result, values[i], false);
    return result;
}

PTXI_COLLECTIVE(reduce) {
    for (ptxi_mask left = x->lanes; left;) {
        ptxi_mask peers = peers_of(x, ptxi_first_lane(left));
        uint64_t values[PTXI_LANES] = {0};
        size_t count = 0;
        PTXI_EACH_LANE (peer, peers)
            values[count++] = x->in[0][peer];
        uint64_t result = ptxi_reduce_values(x->modes, values, count);
        PTXI_EACH_LANE (peer, peers)
            x->out[peer] = result;
        left &= ~peers;
    }
}

PTXI_COLLECTIVE(elect) {
    PTXI_EACH_LANE (lane, x->lanes) {
        x->out[lane] = ptxi_first_lane(peers_of(x, lane));
        x->second |= (ptxi_mask)(x->out[lane] == lane) << lane;
    }
}

PTXI_HANDLER(active_mask) {
    PTXI_EACH_LANE (lane, mask)
        ptxi_set(w, *op->decoded->args->refs, lane, mask);
    return op + 1;
}
