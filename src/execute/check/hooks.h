/* Where the executor tells the checker what happens. Each is called only in a checked launch. */
#ifndef PTXI_EXECUTE_CHECK_HOOKS_H
#define PTXI_EXECUTE_CHECK_HOOKS_H

#include "execute/async.h"

struct ptxi_exchange;

enum {
    /* A frame has its registers, then their undefined bits, and then where those came from. */
    PTXI_CHECKED_FRAME_PARTS = 3
};

/* ---- Lifetimes. Those that return bool are false without memory. ---- */

bool ptxi_begin_checks(ptxi_worker *workers, size_t count);
void ptxi_end_checks(ptxi_worker *workers, size_t count); /* For any launch. */
bool ptxi_new_cluster_checks(ptxi_worker *worker, ptxi_cluster *cluster);
void ptxi_free_cluster_checks(ptxi_worker *worker, ptxi_cluster *cluster);

/* Forgets a cluster that has ended or is abandoned, so that its memory can be the next one's. */
void ptxi_reset_cluster_checks(ptxi_worker *worker, ptxi_cluster *cluster);

/* For one whose threads have all ended. */
void ptxi_check_cluster_end(ptxi_worker *worker, ptxi_cluster *cluster);
void ptxi_check_exit(ptxi_warp *w, const ptxi_op *op);

/* ---- Undefined values ---- */

/* Before each operation of an observed warp. It also decides whether the warp still is one. */
void ptxi_follow_undefined(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes);

bool ptxi_grow_stack_shadow(ptxi_warp *w, uint32_t lane_stride);
void ptxi_check_new_stack(ptxi_warp *w, unsigned lane, uint32_t start, uint32_t end);
void ptxi_check_new_frame(ptxi_call_frame *frame);

/* With no source, the value is a defined one. */
void ptxi_check_passing(ptxi_warp *w, ptxi_call_frame *from, const ptxi_call_slot *source,
                        ptxi_call_frame *to, const ptxi_call_slot *target, ptxi_mask lanes);

/* After a warp has read all of a matrix fragment. */
void ptxi_check_fragment_load(ptxi_warp *w, const ptxi_op *op);

/* A wgmma.wait_group has finished all but the `spared` newest of the `committed` groups. */
void ptxi_settle_accumulators(ptxi_warp *w, uint32_t committed, uint32_t spared);
void ptxi_check_new_columns(ptxi_actor by, uint32_t column, uint32_t count);

/* ---- Memory ---- */

/* Before an access. Given the `values` of a weak store, each makes the store too, since whether it
 * changes anything must be decided at the same moment. */
void ptxi_check_access(ptxi_actor by, const ptxi_extent *extent, unsigned access,
                       const void *values);
void ptxi_check_warp_access(ptxi_warp *w, const ptxi_op *op, const ptxi_warp_access *access,
                            const uint8_t *values);

/* After a load or an atomic operation that is not weak. */
void ptxi_check_observation(ptxi_actor by, const uint8_t *bytes);

/* Whether an instruction could put its thread's accesses before those of another cluster. */
bool ptxi_may_order_clusters(const ptxi_modes *modes);

/* Whether the warp's relaxed operations on shared memory could release or acquire anything. */
bool ptxi_may_synchronize(const ptxi_warp *w);
void ptxi_check_fence(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes);

/* A task's accesses come before the first of these as it starts, and before the last as it lands.
 */
void ptxi_check_task_start(ptxi_task *task);
void ptxi_check_task_access(ptxi_task *task, const ptxi_extent *extent, unsigned access);
void ptxi_check_task_end(ptxi_task *task);
void ptxi_drop_clock(const ptx_allocator *allocator, struct ptxi_clock *clock);

/* For a bulk store that nothing has waited for when its cluster ends. */
void ptxi_check_abandoned_store(const ptxi_task *task);

/* `bytes` are those of a tensor map in global memory. */
void ptxi_check_map_write(ptxi_actor by, const uint8_t *bytes);
void ptxi_check_map_use(ptxi_actor by, const uint8_t *bytes);

/* ---- Warps and barriers ---- */

void ptxi_check_aligned(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes);
void ptxi_check_exchange(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes,
                         const struct ptxi_exchange *x);

/* Orders what some lanes have done before what each does next. */
void ptxi_check_warp_order(ptxi_warp *w, ptxi_mask lanes);

/* The whole warp has run one instruction together, which promises no order of memory. */
void ptxi_check_convergence(ptxi_warp *w);

/* Every group of the warp has come to one barrier. */
void ptxi_check_gathered(ptxi_warp *w);

/* Only for a warp that does not wait there. */
void ptxi_check_barrier_arrival(ptxi_warp *w, uint32_t id);
void ptxi_check_barrier_release(ptxi_cta *block, uint32_t id);
void ptxi_check_warpgroup_wait(ptxi_cta *block, uint32_t warps);
void ptxi_check_cluster_arrival(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes);
void ptxi_check_cluster_release(ptxi_cluster *cluster);
void ptxi_check_cluster_wait(ptxi_warp *w, ptxi_mask lanes);

/* ---- mbarriers ---- */

void ptxi_check_mbarrier_use(ptxi_actor by, ptxi_mbarrier mbarrier, const ptxi_extent *extent);

/* A lane's arrival, which releases what the lanes of `together` have done. */
void ptxi_check_arrival(ptxi_actor by, ptxi_mbarrier mbarrier, ptxi_mask together);
void ptxi_check_count_down(ptxi_actor by, ptxi_mbarrier mbarrier, int32_t arrivals, int32_t bytes);
void ptxi_check_phase_end(ptxi_actor by, ptxi_mbarrier mbarrier);
void ptxi_check_wait(ptxi_warp *w, ptxi_mbarrier mbarrier, ptxi_mask lanes);

/* How many bytes the current phase has been told to expect. */
int64_t ptxi_expected_bytes(ptxi_mbarrier mbarrier);

#endif
