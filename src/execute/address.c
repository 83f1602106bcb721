/* From an address in a state space to host memory, or to a fault that says what is wrong with it.
 */
#include "execute/check/hooks.h"
#include "execute/findings.h"

enum {
    SLACK_BYTES = 4096
};

static const char *const space_names[] = {"generic", ".global", ".shared", ".shared::cluster",
                                          ".local",  ".const",  ".param",  "tensor"};

/* The space that an address which is not generic seems to belong to, by its value. */
static ptxi_space apparent_space(uint64_t address) {
    uint64_t offset = ptxi_low_bits(address, PTXI_RANK_SHIFT);
    if (address >= PTXI_WINDOW_BYTES)
        return PTXI_GLOBAL;
    if (offset < PTXI_CONST_START / 2 || address != offset)
        return PTXI_SHARED;
    if (address >= PTXI_LOCAL_START - PTXI_CONST_START)
        return PTXI_LOCAL;
    return address >= PTXI_PARAM_START - PTXI_CONST_START / 2 ? PTXI_PARAM : PTXI_CONST;
}

static bool find_global(ptxi_worker *worker, uint64_t address, ptxi_window *window) {
    ptxi_window *recent = ptxi_recent_window(worker, address);
    if (address - recent->address >= recent->size) {
        ptxi_allocation found = ptxi_allocation_at(&worker->launch->machine->memory, address);
        *recent = (ptxi_window){.address = found.address,
                                .size = found.size,
                                .bytes = found.bytes,
                                .space = PTXI_GLOBAL,
                                .shadow = found.shadow};
    }
    *window = *recent;
    return window->bytes;
}

/* Within its own block, an address may also come without its rank, as from a matrix descriptor. */
static bool find_shared(const ptxi_warp *w, ptxi_pointer pointer, ptxi_window *window) {
    uint64_t rank = pointer.address >> PTXI_RANK_SHIFT;
    bool is_own = pointer.space == PTXI_SHARED;
    if (rank >= w->worker->launch->cluster_size || (is_own && rank && rank != w->block->rank))
        return false;
    *window = is_own ? w->block->shared : w->block->cluster->blocks[rank].shared;
    window->address = rank << PTXI_RANK_SHIFT;
    return true;
}

static bool find_in_space(ptxi_warp *w, ptxi_pointer pointer, ptxi_window *window) {
    const ptxi_launch *launch = w->worker->launch;
    switch (pointer.space) {
    case PTXI_SHARED:
    case PTXI_CLUSTER:
        return find_shared(w, pointer, window);
    case PTXI_CONST:
        *window = launch->constants;
        return true;
    case PTXI_PARAM:
        /* The address of a func's own parameter is a local one. */
        *window = apparent_space(pointer.address) == PTXI_LOCAL ? w->local : launch->parameters;
        return true;
    case PTXI_LOCAL:
        *window = w->local;
        return true;
    case PTXI_TENSOR:
        *window = w->block->cluster->blocks[pointer.address >> PTXI_RANK_SHIFT].tensor;
        return true;
    default:
        return find_global(w->worker, pointer.address, window);
    }
}

/* A generic address as one within its space. A kernel's parameters are in global memory too. */
static ptxi_pointer specific(ptxi_pointer pointer) {
    ptxi_space space = pointer.space > PTXI_GLOBAL ? PTXI_GLOBAL : ptxi_space_at(pointer.address);
    if (space == PTXI_GLOBAL || (pointer.space == PTXI_GLOBAL && space != PTXI_PARAM))
        return (ptxi_pointer){pointer.space ? pointer.space : PTXI_GLOBAL, pointer.address};
    return (ptxi_pointer){space == PTXI_SHARED ? PTXI_CLUSTER : space,
                          pointer.address - ptxi_window_of(space)};
}

bool ptxi_find_window(ptxi_warp *w, ptxi_pointer pointer, ptxi_window *window) {
    ptxi_pointer own = specific(pointer);
    if (own.address != pointer.address && own.space == PTXI_PARAM)
        *window = w->worker->launch->parameters;
    else if (!find_in_space(w, own, window))
        return false;
    window->address += pointer.address - own.address;
    return true;
}

/* Reports an address that belongs to another space than the instruction's. */
static bool is_of_other_space(ptxi_actor by, ptxi_pointer pointer) {
    ptxi_pointer own = specific(pointer);
    ptxi_space expected = own.space == PTXI_CLUSTER ? PTXI_SHARED : own.space;
    ptxi_space window = ptxi_space_at(pointer.address);
    ptxi_space actual = apparent_space(own.address);
    const char *text = ptxi_mnemonic_of(by.op);
    const char *name = space_names[pointer.space];
    bool is_allocated =
        ptxi_allocation_at(&by.w->worker->launch->machine->memory, own.address).address;
    if (pointer.space && own.address == pointer.address && window != PTXI_GLOBAL) {
        ptxi_halt(by, PTXI_CODE_ADDRESS_SPACE,
                  "%s takes a %s address, but 0x%" PRIx64 " is the generic address of %s memory",
                  text, name, pointer.address, space_names[window]);
        ptxi_advise(by.w, "convert it with cvta.to%s, and access it there", space_names[window]);
        return true;
    }
    if (actual == expected || own.address < PTXI_SHARED_RESERVED ||
        (actual == PTXI_GLOBAL && !is_allocated))
        return false;
    ptxi_halt(by, PTXI_CODE_ADDRESS_SPACE,
              "%s takes a %s address, but 0x%" PRIx64 " seems to be one within %s memory", text,
              own.address == pointer.address ? name : space_names[expected], own.address,
              space_names[actual]);
    ptxi_advise(by.w, "name %s in the instruction, or make the address generic with cvta%s",
                space_names[actual], space_names[actual]);
    return true;
}

static void report_extent(ptxi_actor by, ptxi_code code, const ptxi_extent *extent, unsigned access,
                          const char *why) {
    const ptx_symbol *symbol = NULL;
    ptxi_phrase where = ptxi_name_memory(by, &extent->window, extent->offset, &symbol);
    size_t known = by.w->worker->findings.count;
    ptxi_halt(by, code, "%s %s %" PRIu64 " byte%s at %s%s", ptxi_mnemonic_of(by.op),
              ptxi_verb_of(access), extent->size, extent->size == 1 ? "" : "s", where.text, why);
    if (by.w->worker->findings.count > known)
        ptxi_add_declaration_note(by.w->worker->findings.items[known], symbol);
}

static void report_stray(ptxi_actor by, ptxi_pointer pointer, ptxi_extent *extent, bool has_window,
                         unsigned access) {
    ptxi_pointer own = specific(pointer);
    if (is_of_other_space(by, pointer))
        return;
    if (!has_window && own.space != PTXI_GLOBAL) {
        ptxi_halt(by, PTXI_CODE_OUT_OF_BOUNDS,
                  "%s %s shared address 0x%" PRIx64 ", which is not in %s", ptxi_mnemonic_of(by.op),
                  ptxi_verb_of(access), own.address,
                  own.space == PTXI_SHARED ? "this block" : "a block of this cluster");
        return;
    }
    if (!has_window) {
        extent->window = (ptxi_window){.space = PTXI_GLOBAL};
        extent->offset = pointer.address;
    }
    bool begins_inside = extent->offset < extent->window.size;
    report_extent(by, PTXI_CODE_OUT_OF_BOUNDS, extent, access,
                  begins_inside ? ", and runs past the end" : "");
    ptxi_advise(by.w, pointer.address < PTXI_SHARED_RESERVED && !has_window
                          ? "the pointer is null, or was never set"
                          : "compare the index with the length, or make the memory larger");
}

/* A GPU maps memory in large pages, so a kernel that goes just past its allocation runs on. An
 * unchecked launch does too, with the access reported and made to a scratch place. */
static bool runs_on_past_end(ptxi_actor by, ptxi_pointer pointer, ptxi_extent *extent,
                             unsigned access) {
    ptxi_worker *worker = by.w->worker;
    bool is_freed = false;
    if (by.w->checks || extent->size > sizeof worker->overrun ||
        specific(pointer).space != PTXI_GLOBAL || pointer.address % extent->size)
        return false;
    ptxi_allocation near =
        ptxi_allocation_near(&worker->launch->machine->memory, pointer.address, &is_freed);
    if (!near.address || is_freed || pointer.address - near.address - near.size >= SLACK_BYTES)
        return false;
    ptxi_run_finding *finding =
        ptxi_begin_finding(by, PTXI_CODE_OUT_OF_BOUNDS, PTX_SEVERITY_ERROR, NULL);
    const ptx_symbol *symbol = NULL;
    extent->window = (ptxi_window){pointer.address, extent->size, .space = PTXI_GLOBAL};
    extent->offset = 0;
    extent->bytes = memset(worker->overrun, 0, sizeof worker->overrun);
    if (finding) {
        ptxi_say(&finding->message, "in %s, %s %s %s", ptxi_name_actor(by).text,
                 ptxi_mnemonic_of(by.op), ptxi_verb_of(access),
                 ptxi_name_memory(by, &extent->window, 0, &symbol).text);
        ptxi_say(&finding->help, "compare the index with the length, or make the memory larger");
    }
    return true;
}

/* Only as much of the stack as is in use may be touched. */
static uint64_t usable_size(ptxi_actor by, const ptxi_window *window) {
    return window->space == PTXI_LOCAL ? by.w->stack[by.lane] - PTXI_LOCAL_START : window->size;
}

ptxi_extent ptxi_search_for_extent(ptxi_actor by, ptxi_pointer pointer, uint64_t size,
                                   uint32_t alignment, unsigned access) {
    ptxi_extent extent = {.size = size};
    bool has_window = ptxi_find_window(by.w, pointer, &extent.window);
    uint64_t usable = has_window ? (extent.window.size = usable_size(by, &extent.window)) : 0;
    extent.offset = pointer.address - extent.window.address;
    if (!has_window || extent.offset > usable || size > usable - extent.offset ||
        !extent.window.bytes) {
        if (!size || !runs_on_past_end(by, pointer, &extent, access))
            report_stray(by, pointer, &extent, has_window, access);
    } else if (pointer.address & (alignment - 1)) {
        report_extent(by, PTXI_CODE_MISALIGNED_ACCESS, &extent, access,
                      ptxi_phrase_of(", which is not a multiple of %u", alignment).text);
        ptxi_advise(by.w, "align the data and the offset to %u bytes, or use narrower accesses",
                    alignment);
    } else if (extent.window.is_read_only && access & PTX_ACCESS_STORE) {
        report_extent(by, PTXI_CODE_ADDRESS_SPACE, &extent, access, ", which is read-only");
    } else {
        extent.bytes =
            extent.window.bytes + (size_t)by.lane * extent.window.lane_stride + extent.offset;
    }
    return extent;
}

uint8_t *ptxi_touch(ptxi_actor by, ptxi_pointer pointer, uint64_t size, uint32_t alignment,
                    unsigned access) {
    ptxi_extent extent = ptxi_resolve_extent(by, pointer, size, alignment, access);
    if (extent.bytes && by.w->checks)
        ptxi_check_access(by, &extent, access, NULL);
    return by.w->worker->has_faulted ? NULL : extent.bytes;
}

bool ptxi_store(ptxi_actor by, ptxi_pointer pointer, const void *bytes, uint32_t size) {
    ptxi_extent extent = ptxi_resolve_extent(by, pointer, size, size, PTX_ACCESS_STORE);
    if (extent.bytes && by.w->checks)
        ptxi_check_access(by, &extent, PTX_ACCESS_STORE, bytes);
    else if (extent.bytes)
        memcpy(extent.bytes, bytes, size);
    return !by.w->worker->has_faulted;
}
