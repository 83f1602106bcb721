#include "execute/vector/locate.h"

bool PTXI_IN_SET(spread_over_stacks)(const ptxi_warp *w, ptxi_warp_access *access) {
    uint32_t beyond[PTXI_LANES];
    PTXI_ALL_OF (lane) {
        beyond[lane] =
            -(uint32_t)(access->offsets[lane] + access->size > w->stack[lane] - PTXI_LOCAL_START);
        access->offsets[lane] += lane * w->local.lane_stride;
    }
    return !(ptxi_mask_of(beyond) & access->lanes);
}

bool PTXI_IN_SET(locate)(ptxi_warp *w, const ptxi_arg *address, ptxi_mask lanes, uint32_t size,
                         ptxi_warp_access *access) {
    const void *bases = ptxi_lanes_at(w, address->refs->at);
    ptxi_space space = (ptxi_space)address->space;
    if (address->refs->bits > 32)
        return ptxi_locate_access(w, (ptxi_addresses){bases, address->offset, space, true}, lanes,
                                  size, access);
    return ptxi_locate_access(w, (ptxi_addresses){bases, address->offset, space, false}, lanes,
                              size, access);
}
