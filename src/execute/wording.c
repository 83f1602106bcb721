/* How findings name threads and memory. */
#include "execute/findings.h"

static ptxi_phrase name_position(const uint32_t extent[3], const uint64_t at[3]) {
    if (extent[1] == 1 && extent[2] == 1)
        return ptxi_phrase_of("%" PRIu64, at[0]);
    return ptxi_phrase_of("(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", at[0], at[1], at[2]);
}

ptxi_phrase ptxi_name_block(const ptxi_launch *launch, uint64_t block) {
    uint64_t cluster = block / launch->cluster_size;
    uint64_t rank = block % launch->cluster_size;
    uint64_t at[3];
    for (int axis = 0; axis < 3; axis++) {
        uint32_t clusters = launch->grid[axis] / launch->cluster[axis];
        at[axis] = cluster % clusters * launch->cluster[axis] + rank % launch->cluster[axis];
        cluster /= clusters;
        rank /= launch->cluster[axis];
    }
    return ptxi_phrase_of("block %s", name_position(launch->grid, at).text);
}

ptxi_phrase ptxi_name_thread(const ptxi_launch *launch, uint64_t block, uint32_t thread) {
    const uint32_t *extent = launch->block;
    uint64_t at[3] = {thread % extent[0], thread / extent[0] % extent[1],
                      thread / extent[0] / extent[1]};
    return ptxi_phrase_of("thread %s of %s", name_position(extent, at).text,
                          ptxi_name_block(launch, block).text);
}

ptxi_phrase ptxi_name_actor(ptxi_actor by) {
    return ptxi_name_thread(by.w->worker->launch, by.w->block->number,
                            by.w->index * PTXI_LANES + by.lane);
}

static uint64_t distance(const ptxi_placed *placed, uint64_t offset) {
    uint64_t end = (uint64_t)placed->offset + placed->bytes;
    return offset < placed->offset ? placed->offset - offset : offset < end ? 0 : offset - end + 1;
}

const ptxi_placed *ptxi_nearest_placed(const ptxi_placement *placement, uint64_t offset) {
    size_t count = 0;
    PTXI_COUNT_UP_TO(count, placement, offset, offset);
    size_t low = count ? count - 1 : 0;
    if (!placement->count)
        return NULL;
    const ptxi_placed *below = &placement->items[low];
    bool is_next_nearer =
        low + 1 < placement->count && distance(below + 1, offset) < distance(below, offset);
    return below + is_next_nearer;
}

static ptxi_phrase name_within(const ptx_symbol *symbol, int64_t offset, uint64_t size) {
    if (offset >= 0 && (uint64_t)offset < size)
        return ptxi_phrase_of("%s+%" PRId64, ptxi_name_of(symbol), offset);
    return ptxi_phrase_of("%s%+" PRId64 ", outside its %" PRIu64 " bytes", ptxi_name_of(symbol),
                          offset, size);
}

static ptxi_phrase name_placed(const ptxi_placement *placement, uint64_t offset, uint64_t unsized,
                               const char *space, const ptx_symbol **symbol) {
    const ptxi_placed *placed = ptxi_nearest_placed(placement, offset);
    if (!placed)
        return ptxi_phrase_of("byte %" PRId64 " of %s memory", (int64_t)offset, space);
    *symbol = placed->symbol;
    return name_within(placed->symbol, (int64_t)(offset - placed->offset),
                       placed->bytes ? placed->bytes : unsized);
}

static ptxi_phrase name_global(ptxi_warp *w, uint64_t address, const ptx_symbol **symbol) {
    static const char *const kinds[] = {"an allocation", "mapped host memory", "a module's memory",
                                        "a block from malloc"};
    const ptxi_image *image = w->worker->launch->image;
    bool is_freed = false;
    ptxi_allocation near =
        ptxi_allocation_near(&w->worker->launch->machine->memory, address, &is_freed);
    int64_t offset = (int64_t)(address - near.address);
    if (!near.address)
        return ptxi_phrase_of("address 0x%" PRIx64 ", which is in no allocation", address);
    if (near.variable) {
        /* That of another module cannot be pointed at. */
        for (size_t i = 0; i < image->allocations.count; i++)
            if (image->allocations.items[i] == near.address)
                *symbol = near.variable;
        return name_within(near.variable, offset, near.size);
    }
    const char *kind =
        near.address == image->const_bank ? "the .const variables" : kinds[near.owner];
    return ptxi_phrase_of("byte %" PRId64 " of %s of %" PRIu64 " bytes%s", offset, kind, near.size,
                          is_freed ? ", which has been freed" : "");
}

/* Local variables are placed from the base of the frame that holds them. */
static ptxi_phrase name_local(const ptxi_warp *w, uint64_t address, unsigned lane,
                              const ptx_symbol **symbol) {
    const ptxi_call_frame *frame = w->frame;
    const uint32_t *bases = NULL;
    for (; frame; frame = frame->caller) {
        bases = (const uint32_t *)(frame->registers + PTXI_STACK_BASE_AT);
        if (frame->routine->locals.count && (address >= bases[lane] || !frame->caller))
            return name_placed(&frame->routine->locals, address - bases[lane], 0, "local", symbol);
    }
    return ptxi_phrase_of("byte %" PRId64 " of the stack", (int64_t)address - PTXI_LOCAL_START);
}

ptxi_phrase ptxi_name_memory(ptxi_actor by, const ptxi_window *window, uint64_t offset,
                             const ptx_symbol **symbol) {
    const ptxi_launch *launch = by.w->worker->launch;
    ptxi_phrase name;
    *symbol = NULL;
    switch (window->space) {
    case PTXI_SHARED:
        name = name_placed(&launch->kernel->shared, offset, launch->dynamic_shared_bytes, "shared",
                           symbol);
        if (window->block != by.w->block)
            ptxi_say(&name, " in %s", ptxi_name_block(launch, window->block->number).text);
        return name;
    case PTXI_TENSOR:
        return ptxi_phrase_of("lane %" PRIu64 ", column %" PRIu64 " of tensor memory",
                              offset / 4 / PTXI_TENSOR_COLUMNS, offset / 4 % PTXI_TENSOR_COLUMNS);
    case PTXI_LOCAL:
        return name_local(by.w, PTXI_LOCAL_START + offset, by.lane, symbol);
    case PTXI_CONST:
        return name_placed(&launch->image->const_variables, offset, 0, "constant", symbol);
    case PTXI_PARAM:
        return name_placed(&launch->kernel->kernel_parameters, offset, 0, "parameter", symbol);
    default:
        return name_global(by.w, window->address + offset, symbol);
    }
}
