/* Timing for the benchmarks. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stdbool.h>

/* One thing to time. `work` returns false if it went wrong. */
typedef struct contender {
    bool (*work)(void *context);
    void *context;
    double seconds;  /* Of CPU time for one call: the best of several rounds. Set by `race`. */
    bool is_elapsed; /* Asks for the time on the wall instead, as work on several threads needs. */
} contender;

/* Times each of `count` contenders, in turns, so that all meet the same load on the machine. False,
 * with a message, if any went wrong. */
bool race(contender *contenders, int count);

#endif
