/* Random numbers that are the same on every system. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdint.h>

/* Any state is a seed. */
static inline uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state ^ *state >> 29) * 0xBF58476D1CE4E5B9U ^ *state >> 32;
}

#endif
