/* Running what a test builds, on the CPU device. */
#ifndef TESTS_BUILDER_RUNNING_H
#define TESTS_BUILDER_RUNNING_H

#include "fixture.h"

/* Starts a kernel of one thread, for that target. */
void start_run(ptx_target target);

/* A register that is loaded with a number when the kernel runs. The type must be able to hold it.
 */
ptx_value input(ptx_modifier type, long double number);

/* Stores a register, which must then hold that number. `what` is for the message. */
void expect(ptx_modifier type, ptx_value value, long double number, const char *what);

/* Finishes the kernel, runs it checked, and compares. Returns what it printed. */
const char *run_and_compare(void);

bool is_float(ptx_modifier type);

/* (type)number, as C has it on the host. Floats saturate into integers. */
long double cast(ptx_modifier type, long double number);

#endif
