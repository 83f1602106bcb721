/* What the larger examples share: their command line, and running a kernel on host data.
 *
 * Each prints its PTX or, with --run, launches it on a GPU or else on the CPU, and compares the
 * result with the host's. It exits with 0 for success, 1 for an error or a wrong result, and 2 for
 * bad usage. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <ptx/ptx.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct example {
    const char *name;
    const char *operand; /* What was on the command line besides --run, or NULL. */
    bool runs;           /* Whether --run was. */
    ptx_status status;   /* The first failure sticks. */
    ptx_diagnostics *log;
    ptx_module *module;
    ptx_device *device;
    ptx_program *program;
    size_t compared;
    size_t matched;
} example;

/* Reads the command line, or exits. `operand` is as the usage shows it, or NULL for none. */
example example_start(const char *name, const char *operand, int argc, char **argv);

/* A builder on e->module, which is made if there is none. `target` may be 0. */
ptx_builder *example_builder(example *e, ptx_target target);

/* Finishes the builder, and prints the module or loads it. True if it is there to be launched. */
bool example_finish(example *e, ptx_builder *b);

/* A scalar is passed by value. An array is copied to the device, and back afterwards. */
typedef struct example_argument {
    void *data;
    size_t bytes;
    bool is_array;
} example_argument;
#define SCALAR(variable)                                                                           \
    { &(variable), sizeof(variable), false }
#define ARRAY(variable)                                                                            \
    { (variable), sizeof(variable), true }

/* Runs a kernel of at most 8 parameters on at least this many threads, in blocks of 128. */
void example_launch(example *e, const char *kernel, uint32_t threads,
                    const example_argument *arguments, size_t count);

/* Counts one comparison of the device's result with the host's. */
void example_compare(example *e, bool matches);

/* Prints the outcome, frees everything, and gives the exit status. */
int example_end(example *e);

#endif
