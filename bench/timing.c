#include "timing.h"

#include <stdio.h>
#include <time.h>

enum {
    ROUNDS = 9
};

static const double round_seconds = 0.02;

static double seconds_of(const contender *runner) {
    struct timespec now;
    clock_gettime(runner->is_elapsed ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Batches double, so that reading the clock costs nothing. Negative if the work went wrong. */
static double time_round(const contender *runner) {
    double start = seconds_of(runner);
    long calls = 0;
    for (long batch = 1;; batch *= 2) {
        for (long i = 0; i < batch; i++, calls++)
            if (!runner->work(runner->context))
                return -1;
        double elapsed = seconds_of(runner) - start;
        if (elapsed >= round_seconds)
            return elapsed / (double)calls;
    }
}

bool race(contender *contenders, int count) {
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < count; i++) {
            double seconds = time_round(&contenders[i]);
            if (seconds < 0) {
                (void)fprintf(stderr, "the work being timed failed\n");
                return false;
            }
            if (round == 0 || seconds < contenders[i].seconds)
                contenders[i].seconds = seconds;
        }
    return true;
}
