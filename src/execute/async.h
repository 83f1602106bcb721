/* Asynchronous work. It lands as late as the ISA allows, which is when some thread waits for it, so
 * that a missing wait never passes by luck. */
#ifndef PTXI_EXECUTE_ASYNC_H
#define PTXI_EXECUTE_ASYNC_H

#include "execute/tensor_map.h"
#include "execute/warp.h"

/* An mbarrier object. `word` is NULL for none. */
typedef struct ptxi_mbarrier {
    uint8_t *word;
    ptxi_cta *block;
} ptxi_mbarrier;

/* In its block's shared memory. */
static inline uint64_t ptxi_mbarrier_offset(ptxi_mbarrier mbarrier) {
    return (uint64_t)(mbarrier.word - mbarrier.block->shared.bytes);
}

typedef struct ptxi_mbarrier_state {
    uint32_t pending; /* Arrivals that the current phase still waits for. */
    uint32_t expected;
    int32_t bytes; /* Likewise, bytes. */
    bool phase;
    bool is_valid;
} ptxi_mbarrier_state;

ptxi_mbarrier_state ptxi_read_mbarrier(ptxi_mbarrier mbarrier);

/* The one at an address, or none after a fault. */
ptxi_mbarrier ptxi_find_mbarrier(ptxi_actor by, ptxi_pointer pointer);

/* The one at the same offset in another block of the cluster, likewise. */
ptxi_mbarrier ptxi_mbarrier_in(ptxi_actor by, ptxi_mbarrier mbarrier, uint32_t rank);

/* Takes from what the current phase waits for, and ends it when that is nothing. */
void ptxi_count_down(ptxi_actor by, ptxi_mbarrier mbarrier, int32_t arrivals, int32_t bytes);

/* The groups that a thread commits its work to, and waits for. */
typedef enum ptxi_queue {
    PTXI_COPIES,
    PTXI_BULK_COPIES,
    PTXI_WGMMAS,
    PTXI_TENSOR_LOADS,
    PTXI_TENSOR_STORES,
    PTXI_QUEUE_COUNT,
    /* In place of a group: tracked by an mbarrier, and for these, after all that the thread has
     * started in the tensor cores. */
    PTXI_BY_MBARRIER = PTXI_QUEUE_COUNT,
    PTXI_IN_ORDER
} ptxi_queue;

typedef struct ptxi_task {
    /* Reaches its memory through ptxi_task_touch. In a checked launch it is also called when the
     * work starts, and must then change nothing. */
    void (*run)(struct ptxi_task *task);
    ptxi_actor by;
    bool is_landing;
    uint8_t queue;
    bool is_tied; /* A cp.async that an mbarrier has been told to track, */
    uint32_t tie; /* and which of its warp's cp.async.mbarrier.arrive did that. */
    uint32_t group;
    ptxi_mbarrier mbarrier;
    int32_t arrivals; /* What it counts down on that, when it has landed. */
    int32_t bytes;
    uint32_t started;         /* For the checker: when it was started, */
    struct ptxi_clock *clock; /* and what its thread knew then. */
    ptxi_pointer to;
    ptxi_pointer from;
    union {
        struct {
            uint32_t size;
            uint32_t skipped_start, skipped_end; /* Of the source. */
            uint16_t byte_mask;
            uint8_t data[16];
        } copy;
        struct {
            ptxi_tensor_map map;
            int32_t coordinates[5];
            uint16_t offsets[3];
        } tensor;
        struct {
            uint64_t a, b; /* Descriptors, or for a, an address in tensor memory. */
            uint32_t d, shape, metadata, scale_a, scale_b, input_scale;
            uint32_t disabled_lanes[8];
            bool accumulates;
        } product;
    };
} ptxi_task;

/* Takes a task, of which the caller has set `run`, `by`, `queue` and its own data. False after a
 * fault. */
bool ptxi_start_task(ptxi_task *task);

/* Likewise for a bulk copy, whose operands say how it completes and where it is multicast to. */
bool ptxi_start_bulk_task(ptxi_task *task);

/* As ptxi_touch. NULL after a fault, and while the task is only starting. */
uint8_t *ptxi_task_touch(ptxi_task *task, ptxi_pointer pointer, uint64_t size, uint32_t alignment,
                         unsigned access);

/* Lands the work that an mbarrier tracks. Says if there was any. */
bool ptxi_land_for(ptxi_warp *w, ptxi_mbarrier mbarrier);

/* For a cluster that has ended or can go no further. Work in groups lands only once it has ended.
 */
bool ptxi_land_everything(ptxi_worker *worker, ptxi_cluster *cluster);

/* The number of the group that a whole warp's next work will be in. */
uint32_t ptxi_open_group(const ptxi_warp *w, ptxi_queue queue);

/* Lands what some warps of a block, which are all at a wgmma.wait_group, wait for. */
void ptxi_finish_products(ptxi_cta *block, uint32_t warps);

void ptxi_drop_async(ptxi_worker *worker, ptxi_cluster *cluster);
void ptxi_free_async_groups(ptxi_warp *w);

/* Applies an atomic operation to an element in memory, and returns what was there. */
uint64_t ptxi_reduce_in_place(uint8_t *bytes, ptx_modifier operation, ptx_modifier type,
                              uint64_t value, bool flushes);

#endif
