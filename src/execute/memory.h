/* The CPU device's address map, and its global memory. */
#ifndef PTXI_EXECUTE_MEMORY_H
#define PTXI_EXECUTE_MEMORY_H

#include "execute/code.h"

#include <pthread.h>

/* Addresses within the small state spaces. No two ranges overlap, so an address of the wrong space
 * never works by luck, and its value tells where it came from. */
enum {
    PTXI_SHARED_RESERVED = 1024,    /* The system's part, below the first variable. */
    PTXI_SHARED_LIMIT = 256 * 1024, /* As far as a matrix descriptor reaches. */
    PTXI_RANK_SHIFT = 24,           /* As on a GPU, a shared address holds its block's rank. */
    PTXI_CONST_START = 0x100000,
    PTXI_PARAM_START = 0x600000,
    PTXI_FUNCTION_START = 0x700000,
    PTXI_FUNCTION_STEP = 4,
    PTXI_LOCAL_START = 0xC00000,
    PTXI_LOCAL_LIMIT = 0x1000000,
    PTXI_RED_ZONE = 128 /* Unused bytes between variables, so that an overrun hits nothing. */
};

/* The generic address of a space's address 0. No window is aligned to 4 GB. */
#define PTXI_WINDOW_BYTES UINT64_C(0x20000000)
static inline uint64_t ptxi_window_of(ptxi_space space) {
    unsigned number = space == PTXI_CLUSTER ? PTXI_SHARED : space;
    return space <= PTXI_GLOBAL ? 0 : UINT64_C(0x090010000000) + number * PTXI_WINDOW_BYTES;
}

/* Which space a generic address points into. */
static inline ptxi_space ptxi_space_at(uint64_t generic) {
    uint64_t window = (generic - ptxi_window_of(PTXI_SHARED)) / PTXI_WINDOW_BYTES + PTXI_SHARED;
    return window > PTXI_PARAM || window == PTXI_CLUSTER ? PTXI_GLOBAL : (ptxi_space)window;
}

typedef enum ptxi_owner {
    PTXI_FROM_HOST,    /* ptx_device_allocate */
    PTXI_FROM_MAPPING, /* ptx_cpu_map */
    PTXI_FROM_MODULE,
    PTXI_FROM_HEAP /* A kernel's malloc */
} ptxi_owner;

/* A piece of global memory. Device addresses are not host addresses: each allocation gets a fresh
 * range far from the others, so that an overrun or a use after free finds nothing there. */
typedef struct ptxi_allocation {
    uint64_t address;
    uint64_t size;
    uint8_t *bytes;
    struct ptxi_shadow *shadow; /* The checker's notes on it, or NULL. */
    const ptx_symbol *variable; /* Of one from a module, unless that is its .const bank. */
    ptxi_owner owner;
} ptxi_allocation;

enum {
    PTXI_HEAP_CLASSES = 40,
    PTXI_FREES_REMEMBERED = 64
};

/* Every function that takes one may be called from any thread. */
typedef struct ptxi_memory {
    const ptx_allocator *allocator;
    pthread_mutex_t lock;
    PTXI_ARRAY(ptxi_allocation) allocations; /* By address. */
    uint64_t next_address;
    ptxi_allocation freed[PTXI_FREES_REMEMBERED];
    size_t free_count;
    bool is_checked;
    struct ptxi_shadow
        *retired; /* Of what has been freed, which a running kernel may still reach. */

    uint8_t *heap; /* Made by the first malloc. It stays, so a stale pointer harms only the heap. */
    uint64_t heap_bytes;
    uint64_t heap_used;
    PTXI_ARRAY(uint8_t *) spare_blocks[PTXI_HEAP_CLASSES];
} ptxi_memory;

#define PTXI_LARGEST_HEAP (UINT64_C(1) << 38)

void ptxi_memory_init(ptxi_memory *memory, const ptx_allocator *allocator, uint64_t heap_bytes,
                      bool is_checked);
void ptxi_memory_free(ptxi_memory *memory);

/* Zeroed memory for the host or a module. The address is 0 without memory. */
ptxi_allocation ptxi_allocate_global(ptxi_memory *memory, uint64_t size, ptxi_owner owner,
                                     const ptx_symbol *variable);

/* A kernel's malloc. Sets *address to 0 where the heap is full. False without host memory. */
bool ptxi_allocate_heap(ptxi_memory *memory, uint64_t size, uint64_t *address);

/* PTX_ERROR_ARGUMENT if it overlaps other memory. */
ptx_status ptxi_map_global(ptxi_memory *memory, void *bytes, uint64_t size);

/* Frees what begins at an address, if its owner is among a set with bit 1 << owner for each. */
bool ptxi_release_global(ptxi_memory *memory, uint64_t address, unsigned owners);

/* Completes the releases so far. No kernel may be running. */
void ptxi_free_retired_shadows(ptxi_memory *memory);

/* A copy by the host, between offsets in allocations. For the host's own memory only `bytes` is
 * set. False without memory. */
bool ptxi_copy_global(ptxi_memory *memory, const ptxi_allocation *to, uint64_t to_offset,
                      const ptxi_allocation *from, uint64_t from_offset, uint64_t size);

/* The allocation that holds an address. Its address is 0 if there is none. */
ptxi_allocation ptxi_allocation_at(ptxi_memory *memory, uint64_t address);

/* For a report: the live or recently freed allocation that an address just misses, likewise. */
ptxi_allocation ptxi_allocation_near(ptxi_memory *memory, uint64_t address, bool *is_freed);

#endif
