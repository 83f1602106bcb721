/* Gives clusters to host threads, and turns to their warps. A worker normally has one cluster. When
 * all its warps spin, what they wait for may be a later block, so it starts more, up to what the
 * GPU would hold. When every worker can only spin, that is a deadlock. */
#include "execute/check/hooks.h"
#include "execute/findings.h"

#include <fenv.h>
#include <sched.h>

enum {
    STEPS_BEFORE_HELPERS = 1 << 14, /* A small launch is over before a thread could start. */
    STEPS_BETWEEN_REPORTS = 1 << 18,
    STEPS_IN_A_BATCH = 1 << 16,
    /* Of the clusters that are left. Later ones may be much longer, and workers should end
     * together. */
    BATCHES_FOR_EACH_WORKER = 8,
    /* A wait with a bounded count looks like a spin, so one is given this many turns to end. */
    TURNS_OF_PATIENCE = 1 << 20,
    ROUNDS_BEFORE_ADMITTING = 4,
    /* For a wait in a loop with a barrier, at which the other warps seem to make progress. */
    SPINS_BEFORE_ADMITTING = 1 << 14
};

typedef enum outcome {
    PROGRESSED,
    SPUN,
    BLOCKED /* No warp of the cluster can ever run again. */
} outcome;

typedef struct crew {
    unsigned wanted; /* Helpers. */
    unsigned started;
    uint64_t next_report;
} crew;

static void stop_at(ptxi_warp *w, ptxi_code code, const char *what) {
    const ptxi_lane_group *group = w->groups;
    ptxi_use_frame(w, group->frame);
    ptxi_halt((ptxi_actor){w, group->op, ptxi_first_lane(group->lanes)}, code, "%s", what);
}

static void give_turn(ptxi_warp *w) {
    uint64_t before = w->steps;
    uint64_t limit = w->worker->launch->machine->options.max_instructions;
    ptxi_run_turn(w);
    w->worker->steps += w->steps - before;
    w->block->steps += w->steps - before;
    if (w->block->steps <= limit || !w->group_count || w->worker->has_faulted)
        return;
    stop_at(w, PTXI_CODE_INSTRUCTION_LIMIT,
            ptxi_phrase_of(
                "the kernel is still running after %" PRIu64 " instructions in this block", limit)
                .text);
    ptxi_advise(w, "if the loop does end, raise the limit");
}

static outcome run_round(ptxi_worker *worker, ptxi_cluster *cluster, uint64_t *turns) {
    outcome result = BLOCKED;
    PTXI_EACH_WARP (w, worker, cluster) {
        if (!ptxi_is_ready(w) || worker->has_faulted)
            continue;
        w->has_progressed = w->has_spun = false;
        give_turn(w);
        ++*turns;
        worker->spins += w->has_spun;
        result = w->has_progressed || !w->has_spun || result == PROGRESSED ? PROGRESSED : SPUN;
    }
    return result;
}

static void publish_finishes(ptxi_worker *worker) {
    worker->launch->finished_clusters += worker->unpublished_finishes;
    worker->unpublished_finishes = 0;
}

/* Short clusters are claimed several at a time, so that workers seldom share a counter or a page.
 * Those that wait for each other are claimed one at a time. */
static void claim_batch(ptxi_worker *worker) {
    ptxi_launch *launch = worker->launch;
    bool was_short = worker->steps - worker->steps_at_claim < STEPS_IN_A_BATCH;
    uint64_t left = worker->end_cluster < launch->cluster_count
                        ? launch->cluster_count - worker->end_cluster
                        : 0;
    uint64_t most = left / BATCHES_FOR_EACH_WORKER / launch->machine->options.jobs;
    uint64_t wanted = worker->has_waited ? 1 : was_short ? 2 * worker->batch : worker->batch / 2;
    worker->batch = wanted < most ? wanted : most;
    worker->batch += !worker->batch;
    worker->steps_at_claim = worker->steps;
    worker->next_cluster = atomic_fetch_add(&launch->next_cluster, worker->batch);
    worker->end_cluster = worker->next_cluster + worker->batch;
}

static bool admit(ptxi_worker *worker) {
    ptxi_launch *launch = worker->launch;
    bool needs_batch = worker->next_cluster == worker->end_cluster;
    worker->has_waited |= worker->resident != NULL;
    if (needs_batch || worker->has_waited)
        publish_finishes(worker);
    if (needs_batch)
        claim_batch(worker);
    uint64_t number = worker->next_cluster;
    if (number >= launch->cluster_count || number > launch->stop_after ||
        (worker->resident && number >= launch->finished_clusters + launch->resident_limit))
        return false;
    worker->next_cluster++;
    worker->spins = 0;
    ptxi_cluster *cluster = ptxi_start_cluster(worker, number);
    worker->has_faulted = false;
    if (cluster) {
        cluster->next = worker->resident;
        worker->resident = cluster;
    }
    return true;
}

/* Gives each resident cluster a round, and retires those that end. Says if any made progress. */
static bool run_residents(ptxi_worker *worker, uint64_t *turns) {
    ptxi_launch *launch = worker->launch;
    bool has_progressed = false;
    for (ptxi_cluster **link = &worker->resident; *link;) {
        ptxi_cluster *cluster = *link;
        bool is_abandoned = cluster->number > launch->stop_after || launch->is_stopped;
        outcome result = is_abandoned ? PROGRESSED : run_round(worker, cluster, turns);
        if (!is_abandoned && (result != PROGRESSED || !cluster->live_warps) &&
            ptxi_land_everything(worker, cluster))
            result = PROGRESSED;
        if (result == BLOCKED && cluster->live_warps)
            ptxi_report_deadlock(worker, cluster);
        has_progressed |= result != SPUN;
        if (!is_abandoned && !worker->has_faulted && cluster->live_warps) {
            link = &cluster->next;
            continue;
        }
        if (worker->checks && !is_abandoned && !worker->has_faulted)
            ptxi_check_cluster_end(worker, cluster);
        *link = cluster->next;
        ptxi_retire_cluster(worker, cluster);
        worker->has_faulted = false;
        worker->unpublished_finishes++;
    }
    return has_progressed;
}

/* ---- Deadlock among workers. All must vote that they are stalled, twice, with no progress
 * between: the second vote shows that each has looked again since the last store of any other. ----
 */

static void restart_vote(ptxi_launch *launch, bool is_confirming) {
    launch->stalled_workers = 0;
    launch->stall_vote++;
    launch->is_confirming_stall = is_confirming;
}

static void cancel_vote(ptxi_launch *launch, int change_in_workers) {
    pthread_mutex_lock(&launch->lock);
    launch->busy_workers += (unsigned)change_in_workers;
    restart_vote(launch, false);
    pthread_mutex_unlock(&launch->lock);
}

static bool is_unanimous(ptxi_worker *worker, uint64_t vote) {
    ptxi_launch *launch = worker->launch;
    bool is_deadlock = false;
    pthread_mutex_lock(&launch->lock);
    if (vote == launch->stall_vote && worker->stall_vote != vote) {
        worker->stall_vote = vote;
        is_deadlock = ++launch->stalled_workers == launch->busy_workers;
    }
    if (is_deadlock && !launch->is_confirming_stall) {
        restart_vote(launch, true);
        is_deadlock = false;
    }
    launch->is_deadlocked = launch->is_deadlocked || is_deadlock;
    pthread_mutex_unlock(&launch->lock);
    return is_deadlock;
}

static ptxi_cluster *oldest_resident(const ptxi_worker *worker) {
    ptxi_cluster *cluster = worker->resident;
    while (cluster && cluster->next)
        cluster = cluster->next;
    return cluster;
}

/* After another block's fault, a wait for that block is no finding of its own. */
static void end_in_deadlock(ptxi_worker *worker) {
    if (worker->resident && !worker->launch->has_hard_fault)
        ptxi_report_deadlock(worker, oldest_resident(worker));
    while (worker->resident) {
        ptxi_cluster *cluster = worker->resident;
        worker->resident = cluster->next;
        ptxi_retire_cluster(worker, cluster);
    }
}

/* ---- Workers ---- */

static void report_progress(ptxi_worker *worker) {
    ptxi_launch *launch = worker->launch;
    const ptx_cpu_options *options = &launch->machine->options;
    ptx_progress progress = {ptx_function_name(launch->kernel->function),
                             launch->finished_clusters * launch->cluster_size,
                             launch->cluster_count * launch->cluster_size};
    if (options->on_progress && !options->on_progress(options->context, &progress))
        launch->is_interrupted = true;
}

/* Whichever worker is first in the middle of a cluster says where it is. */
static void obey_interrupt(ptxi_worker *worker) {
    if (!worker->resident || worker->launch->is_stopped)
        return;
    PTXI_EACH_WARP (w, worker, worker->resident)
        if (ptxi_is_ready(w) && !worker->has_faulted)
            stop_at(w, PTXI_CODE_INTERRUPTED, "the launch was interrupted here");
    if (worker->has_faulted)
        worker->launch->is_stopped = true;
}

static void *run_helper(void *worker);

static void lead(ptxi_worker *first, crew *helpers) {
    ptxi_launch *launch = first->launch;
    while (helpers->started < helpers->wanted && first->steps >= STEPS_BEFORE_HELPERS &&
           launch->next_cluster < launch->cluster_count) {
        ptxi_worker *helper = &first[1 + helpers->started];
        cancel_vote(launch, 1);
        if (ptxi_start_thread(&helper->thread, run_helper, helper)) {
            helpers->started++;
            continue;
        }
        cancel_vote(launch, -1);
        helpers->wanted = helpers->started;
    }
    if (first->steps >= helpers->next_report) {
        helpers->next_report = first->steps + STEPS_BETWEEN_REPORTS;
        report_progress(first);
    }
}

static void work(ptxi_worker *worker, crew *helpers) {
    ptxi_launch *launch = worker->launch;
    uint64_t idle_rounds = 0;
    uint64_t idle_turns = 0;
    while (!launch->is_deadlocked && (worker->resident || (!launch->is_stopped && admit(worker)))) {
        uint64_t vote = launch->stall_vote;
        if (launch->is_interrupted)
            obey_interrupt(worker);
        if (run_residents(worker, &idle_turns) ||
            (++idle_rounds >= ROUNDS_BEFORE_ADMITTING && admit(worker))) {
            idle_rounds = idle_turns = 0;
            if (launch->stalled_workers || launch->is_confirming_stall)
                cancel_vote(launch, 0);
        } else if (idle_turns >= TURNS_OF_PATIENCE && !is_unanimous(worker, vote)) {
            sched_yield();
        }
        if (worker->spins >= SPINS_BEFORE_ADMITTING)
            admit(worker);
        if (helpers)
            lead(worker, helpers);
    }
    publish_finishes(worker);
    end_in_deadlock(worker);
    ptxi_free_spare_clusters(worker);
    cancel_vote(launch, -1);
}

static void *run_helper(void *worker) {
    ptxi_reset_float_environment();
    work(worker, NULL);
    return NULL;
}

static void wait_for_helpers(ptxi_worker *first) {
    ptxi_launch *launch = first->launch;
    while (launch->machine->options.on_progress && launch->busy_workers) {
        nanosleep(&(struct timespec){.tv_nsec = 200L * 1000}, NULL);
        report_progress(first);
    }
}

void ptxi_run_workers(ptxi_worker *first, unsigned helper_count) {
    crew helpers = {.wanted = helper_count, .next_report = STEPS_BETWEEN_REPORTS};
    fenv_t callers;
    int raised = fetestexcept(FE_ALL_EXCEPT);
    fegetenv(&callers);
    ptxi_reset_float_environment();
    cancel_vote(first->launch, 1);
    work(first, &helpers);
    wait_for_helpers(first);
    for (unsigned i = 1; i <= helpers.started; i++)
        pthread_join(first[i].thread, NULL);
    fesetenv(&callers);
    feclearexcept(FE_ALL_EXCEPT & ~raised); /* mingw-w64's fesetenv leaves them. */
}
