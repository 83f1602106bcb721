/* The simulated GPU: its limits, a launch on it, and the clusters, blocks and warps that run. */
#ifndef PTXI_EXECUTE_MACHINE_H
#define PTXI_EXECUTE_MACHINE_H

#include "execute/memory.h"
#include "model/report.h"

#include <ptx/cpu.h>

#include <stdatomic.h>

/* The limits of a real GPU of one architecture. */
typedef struct ptxi_gpu {
    unsigned number; /* 90 for sm_90. */
    unsigned multiprocessors;
    unsigned resident_threads; /* On each multiprocessor, as are the next two. */
    unsigned resident_blocks;
    unsigned shared_bytes;
} ptxi_gpu;

/* What the system keeps of a multiprocessor's shared memory, for each block. */
static inline unsigned ptxi_reserved_shared_bytes(const ptxi_gpu *gpu) {
    return gpu->number >= 80 ? PTXI_SHARED_RESERVED : 0;
}

typedef struct ptxi_machine {
    ptx_cpu_options options; /* With every default filled in, and no switches. */
    ptx_allocator allocator; /* The caller's, behind a lock. */
    ptx_allocator callers_allocator;
    pthread_mutex_t allocator_lock;
    ptxi_gpu gpu;
    ptxi_memory memory;
    const struct ptxi_vector_set *vectors;
    uint64_t launch_count;
    bool is_switched_off[PTXI_CODE_COUNT];
} ptxi_machine;

/* After PTX_OK the machine must stay in place until it is freed. */
ptx_status ptxi_machine_init(ptxi_machine *machine, const ptx_cpu_options *options,
                             ptx_diagnostics *diagnostics);
void ptxi_machine_free(ptxi_machine *machine);

enum {
    PTXI_NAMED_BARRIERS = 16,
    PTXI_BARRIER_COUNT = 24, /* The rest are where each warpgroup meets to wait for its products. */
    PTXI_RECENT_WINDOWS = 16,
    PTXI_STREAMS = 64,
    PTXI_TENSOR_LANES = 128,
    PTXI_TENSOR_COLUMNS = 512
};

/* A run of addresses that is contiguous in host memory. */
typedef struct ptxi_window {
    uint64_t address;
    uint64_t size;
    uint8_t *bytes;
    uint32_t lane_stride; /* Of local memory: from one lane's bytes to the next one's. */
    bool is_read_only;
    uint8_t space;          /* Never generic, and PTXI_SHARED for any block's. */
    struct ptxi_cta *block; /* That owns shared memory. */
    struct ptxi_shadow *shadow;
} ptxi_window;

/* One call of a function by some lanes of a warp. */
typedef struct ptxi_call_frame {
    struct ptxi_call_frame *caller; /* Or the next spare frame. */
    const ptxi_op *call;
    const ptxi_routine *routine;
    char *registers;
    uint32_t capacity;
    uint32_t depth;
    uint32_t register_cost;   /* What a thread's registers take, in this frame and its callers. */
    ptxi_mask lanes;          /* Those that have not yet returned. */
    uint32_t undefined_count; /* For the checker: the registers with an undefined lane. */
    uint32_t caller_stack[PTXI_LANES];
} ptxi_call_frame;

typedef enum ptxi_wait {
    PTXI_READY,
    PTXI_WAITS_TO_CONVERGE, /* For the rest of its warp, at this very operation. */
    PTXI_WAITS_FOR_MEMBERS, /* For the lanes of a mask, at any operation of the same kind. */
    PTXI_WAITS_FOR_WARP,    /* For the rest of its warp, at any arrival at the same barrier. */
    PTXI_WAITS_AT_BARRIER,
    PTXI_WAITS_AT_CLUSTER
} ptxi_wait;

/* Lanes of a warp that are at the same operation, in the same call. */
typedef struct ptxi_lane_group {
    const ptxi_op *op;
    ptxi_call_frame *frame;
    ptxi_mask lanes;
    uint32_t key; /* What it waits for: a member mask, or the number of a barrier. */
    uint64_t last_poll;
    uint8_t wait;
    bool has_yielded; /* It lets the warp's other groups go first. */
} ptxi_lane_group;

/* The latest instruction at which a warp may have been waiting for another thread, for reports. */
typedef struct ptxi_awaited {
    const ptxi_op *op;
    uint8_t *mbarrier;
    struct ptxi_cta *block;
} ptxi_awaited;

typedef PTXI_ARRAY(struct ptxi_task) ptxi_tasks;

struct ptxi_warp {
    /* The group that is running. */
    char *bases[2]; /* Its registers, and the constants less PTXI_IN_CONSTANTS. */
    ptxi_mask active;
    ptxi_mask alive;
    ptxi_call_frame *frame;
    const ptxi_op *horizon; /* The first operation of this frame at which another group is ready. */
    const ptxi_op *run_start; /* Where it last jumped to. Instructions are counted at each jump. */
    uint64_t steps;
    uint64_t turn_end;
    /* A hash of what it has read from flags, locks and mbarriers in this iteration of a loop, and
     * in the one before. A loop that reads the same twice is waiting for another thread. */
    uint64_t poll;
    uint64_t last_poll;
    struct ptxi_cta *block;
    struct ptxi_worker *worker;
    struct ptxi_warp_checks *checks; /* NULL in an unchecked launch. */

    bool is_observed; /* Each operation is run the slow way. */
    bool is_watched;  /* Always, for a trace or a profile. */

    uint32_t group_count;
    bool ends_turn;
    bool has_spun;       /* In this turn, a group found nothing new and yielded. */
    bool has_progressed; /* In this turn, a group found something new, or ended. */
    uint64_t next_yield; /* When a long loop must let the other groups run. */
    uint64_t nanoseconds_slept;
    ptxi_awaited awaited;
    uint32_t index;    /* In its block. */
    ptxi_mask present; /* Fewer than all in the last warp of some blocks. */
    ptxi_call_frame *spare_frames;
    ptxi_window local;
    uint32_t stack[PTXI_LANES]; /* The local address at which each lane's stack ends. */
    uint32_t thread[3][PTXI_LANES];

    uint32_t
        cluster_phase; /* One more than the phase of the cluster's barrier that it arrived in. */
    struct ptxi_async_groups *async;
    ptxi_lane_group groups[PTXI_LANES]; /* All but the one that is running. */
};

typedef struct ptxi_barrier {
    uint32_t warps;    /* A bit for each that has arrived. */
    uint32_t arrived;  /* Threads, counted by whole warps. */
    uint32_t expected; /* 0 for all that are alive. */
    uint32_t true_count;
    uint32_t false_count;
} ptxi_barrier;

typedef struct ptxi_cta {
    ptxi_window shared;
    struct ptxi_cluster *cluster;
    ptxi_warp *warps;
    uint32_t live_warps;
    uint32_t rank;
    uint32_t position[3];
    uint64_t number; /* Its place in the order of the launch: by cluster, then by rank. */
    uint64_t steps;
    uint32_t open_barriers; /* A bit for each at which some warp has arrived. */
    ptxi_barrier barriers[PTXI_BARRIER_COUNT];
    ptxi_window tensor;        /* Its bytes are made when it is first allocated. */
    uint32_t tensor_allocated; /* A bit for each 32 columns. */
    struct ptxi_block_checks *checks;
} ptxi_cta;

/* Blocks that start together on one host thread. Without clusters, each block is one. */
typedef struct ptxi_cluster {
    struct ptxi_cluster *next;
    uint64_t number;
    uint32_t position[3];
    uint32_t live_warps;
    uint32_t phase; /* Of its barrier. */
    uint32_t arrived_warps;
    ptxi_tasks tasks; /* Asynchronous work that an mbarrier tracks. */
    PTXI_ARRAY(char) printed;
    struct ptxi_cluster_checks *checks;
    ptxi_cta blocks[];
} ptxi_cluster;

/* What a cluster printed. */
typedef struct ptxi_printout {
    uint64_t cluster;
    char *text;
    size_t length;
    size_t capacity;
} ptxi_printout;

/* A host thread, with the clusters that are resident on it. */
typedef struct ptxi_worker {
    ptxi_window recent[PTXI_RECENT_WINDOWS]; /* Of global memory. */
    uintptr_t streams[PTXI_STREAMS];         /* Where operations last went, for prefetching. */
    struct ptxi_launch *launch;
    const ptx_allocator *allocator;
    ptxi_cluster *resident;
    ptxi_cluster *spare;
    bool has_faulted; /* In the cluster that is running. */
    PTXI_ARRAY(struct ptxi_run_finding *) findings;
    PTXI_ARRAY(ptxi_printout) printouts;
    struct ptxi_worker_checks *checks;
    struct ptxi_site_counts *profile; /* By site, or NULL. */
    uint64_t
        overrun[PTXI_WIDEST_ACCESS / sizeof(uint64_t)]; /* For an access just past an allocation. */
    size_t printouts_written;
    void *scratch; /* For matrix products. */
    size_t scratch_bytes;
    pthread_t thread;
    uint64_t steps;
    uint64_t spins;      /* Since it last started a cluster. */
    uint64_t stall_vote; /* The latest generation of the launch's vote that it has voted in. */

    uint64_t next_cluster, end_cluster; /* Those that it has claimed and not started. */
    uint64_t batch;                     /* How many it last claimed. */
    uint64_t steps_at_claim;
    uint64_t unpublished_finishes;
    bool has_waited;             /* One of its clusters has had to wait for another. */
    char apart[PTXI_CACHE_LINE]; /* Keeps the next worker out of its cache lines. */
} ptxi_worker;

typedef struct ptxi_launch {
    ptxi_machine *machine;
    const ptxi_image *image;
    const ptxi_routine *kernel;
    uint32_t grid[3], block[3], cluster[3];
    uint32_t threads, warps; /* In a block. */
    uint32_t cluster_size;   /* In blocks. */
    uint64_t cluster_count;
    uint64_t resident_limit; /* In clusters. */
    uint32_t dynamic_shared_bytes;
    bool has_clusters;
    uint64_t number;
    uint64_t workspace; /* Of a cooperative launch: global memory for the barrier of its grid. */
    ptxi_window parameters;
    ptxi_window constants;
    uint32_t *shared_offsets; /* By ptxi_placed.index. */
    struct ptxi_launch_checks *checks;
    bool has_trace_failed;

    /* Shared by the workers. */
    _Atomic uint64_t next_cluster;
    _Atomic uint64_t finished_clusters;
    _Atomic uint64_t stop_after; /* Clusters with greater numbers are abandoned. */
    _Atomic uint64_t printed_bytes;
    _Atomic bool is_stopped;
    _Atomic bool is_interrupted;
    _Atomic bool is_deadlocked;
    _Atomic bool has_hard_fault; /* One other than a deadlock. */
    _Atomic bool out_of_memory;
    pthread_mutex_t lock; /* For what follows, and for 128-bit atomics. */
    _Atomic unsigned busy_workers;
    _Atomic unsigned stalled_workers;
    _Atomic uint64_t stall_vote;
    _Atomic bool is_confirming_stall;
} ptxi_launch;

/* Runs a launch that fits the kernel and the GPU. `values` points to each parameter's. */
ptx_status ptxi_execute(ptxi_machine *machine, const ptxi_image *image, const ptxi_routine *kernel,
                        const ptx_launch_config *config, void *const *values,
                        ptx_diagnostics *diagnostics);

/* How many blocks of a kernel the GPU holds at once. */
uint64_t ptxi_resident_blocks(const ptxi_gpu *gpu, uint32_t threads, uint64_t shared_bytes);

/* ---- schedule.c ---- */

/* Runs clusters until none is left. `first` is the launching thread's worker, and is followed by
 * `helper_count` more, whose threads it starts and joins. */
void ptxi_run_workers(ptxi_worker *first, unsigned helper_count);

/* ---- profile.c, trace.c ---- */

/* What an instruction did, as in ptx_instruction_profile. */
typedef struct ptxi_site_counts {
    uint64_t executions, threads, divergent, bank_conflicts, sectors;
} ptxi_site_counts;

/* Counts an operation that some lanes of the running group are about to run. */
void ptxi_count_operation(ptxi_warp *w, const ptxi_op *op, ptxi_mask lanes);
void ptxi_publish_profile(const ptxi_worker *workers, size_t count);

/* The lane of a warp that is traced, as a mask. */
ptxi_mask ptxi_traced_lane(const ptxi_warp *w);

/* Runs an operation, and writes what it did in that lane. */
const ptxi_op *ptxi_run_traced(ptxi_warp *w, const ptxi_op *op, unsigned lane);

/* ---- cluster.c ---- */

/* NULL without memory. */
ptxi_cluster *ptxi_start_cluster(ptxi_worker *worker, uint64_t number);

/* Takes back one that has finished or is abandoned. */
void ptxi_retire_cluster(ptxi_worker *worker, ptxi_cluster *cluster);
void ptxi_free_spare_clusters(ptxi_worker *worker);

#define PTXI_EACH_WARP(w, worker, cluster)                                                         \
    for (ptxi_warp * (w) = (cluster)->blocks[0].warps,                                             \
                     *const w##_end =                                                              \
                         (w) + (size_t)(worker)->launch->cluster_size * (worker)->launch->warps;   \
         (w) < w##_end; (w)++)

#endif
