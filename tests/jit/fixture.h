/* What the tests of the device API share. */
#ifndef TESTS_JIT_FIXTURE_H
#define TESTS_JIT_FIXTURE_H

#include "faulty_cuda.h"
#include "harness.h"

#define HOPPER ".version 8.0\n.target sm_90\n.address_size 64\n"

/* Made before each test, and freed after it. The device and the program start as NULL. */
extern ptx_diagnostics *found;
extern ptx_device *device;
extern ptx_program *program;

/* Gives each test those, and after it checks that nothing was left behind in the faulty driver. */
void use_devices(TCase *tests);

/* Opens the device through the faulty driver. */
ptx_status open_device(const ptx_allocator *allocator);

/* Opens the CPU device for 0, and the driver back end over the stand-in for 1. */
enum {
    BACK_ENDS = 2
};
void open_back_end(int which);

/* Opens the device if need be, and loads the text as `program`. */
ptx_status load_text(const char *text);

/* Frees the program and the device, and checks that the faulty driver holds nothing. */
void close_device(void);

/* That `found` has just one diagnostic, with this code and with this in its message. */
void expect_only(const char *code, const char *words);

#endif
